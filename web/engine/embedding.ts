// An embedding's points, in a projector's file or in a checkpoint's tensor.
import type {
  EmbeddingFacts,
  EmbeddingRequest,
  LayoutSettings,
  NearPoint,
  PointMetric,
} from "#api";
import { runJob } from "./job.ts";
import { ProblemError } from "./problem.ts";
import type { Unit } from "./unit.ts";

export type EmbeddingProgress = { isReading: boolean; share: number };

/** Of UMAP or t-SNE. `share` is that of the search for neighbours, and from 0 again once `isMoving`. */
export type LayoutProgress = {
  isMoving: boolean;
  share: number;
  /** Whether neighbours are sought among all the points. */
  isExact: boolean;
  /** The latest picture, as `places()` gives one. */
  places: Float32Array | undefined;
};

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

  /** Runs UMAP or t-SNE. The last that `onProgress` hears is the finished picture. */
  async layOut(
    settings: LayoutSettings,
    onProgress: (progress: LayoutProgress) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    let places: Float32Array | undefined;
    const request = { of: this.#of, settings };
    await this.#whenPrepared(() =>
      runJob(this.unit, "embedding.lay_out", request, {
        signal,
        onStep({ value, progress }) {
          if (value.places.length > 0) places = new Float32Array(value.places.buffer);
          const { is_moving: isMoving, is_exact: isExact } = value;
          onProgress({ isMoving, isExact, share: progress, places });
        },
      }),
    );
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
