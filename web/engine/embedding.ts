// An embedding's points, in a projector's file or in a checkpoint's tensor.
import type { EmbeddingFacts, EmbeddingRequest, NearPoint, PointMetric } from "#api";
import { runJob } from "./job.ts";
import { ProblemError } from "./problem.ts";
import type { Unit } from "./unit.ts";

export type EmbeddingProgress = { isReading: boolean; share: number };

type Watching = { signal?: AbortSignal; onProgress?: (progress: EmbeddingProgress) => void };

export class Embedding {
  readonly unit: Unit;
  readonly #of: EmbeddingRequest;
  readonly #watching: Watching;

  constructor(unit: Unit, of: EmbeddingRequest, watching: Watching = {}) {
    this.unit = unit;
    this.#of = of;
    this.#watching = watching;
  }

  /** Reads the points and finds their principal components. */
  async prepare(): Promise<EmbeddingFacts> {
    const { signal, onProgress } = this.#watching;
    const { facts } = await runJob(this.unit, "embedding.prepare", this.#of, {
      signal,
      onStep({ value, progress, is_done }) {
        if (!is_done) onProgress?.({ isReading: value.is_reading, share: progress });
      },
    });
    return facts as EmbeddingFacts; // The last step has them.
  }

  /** Three coordinates for each point, within the unit ball. A point that is left out has NaN. */
  async places(components: number[]): Promise<Float32Array> {
    const bytes = await this.#whenPrepared(() =>
      this.unit.ask("embedding.places", { of: this.#of, components }),
    );
    return new Float32Array(bytes.buffer);
  }

  nearest(point: number, metric: PointMetric, count: number): Promise<NearPoint[]> {
    return this.#whenPrepared(() =>
      this.unit.ask("embedding.nearest", { of: this.#of, point, metric, count }),
    );
  }

  /** The engine forgets the points when a file of their unit grows, or others need the room. */
  async #whenPrepared<T>(ask: () => Promise<T>): Promise<T> {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof ProblemError && error.problem.code === "not_prepared")) throw error;
      await this.prepare();
      return ask();
    }
  }
}
