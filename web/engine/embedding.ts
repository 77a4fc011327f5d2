// An embedding's points, in a projector's file or in a checkpoint's tensor.
import type { EmbeddingFacts, EmbeddingRequest, EmbeddingStep, NearPoint, PointMetric } from "#api";
import { makeProblem, ProblemError } from "./problem.ts";
import type { Unit } from "./unit.ts";

const MOST_SETBACKS = 10;

type Watching = { signal?: AbortSignal; onProgress?: (step: EmbeddingStep) => void };

/** A unit holds one embedding at a time, so abort the signal of one before preparing the next. */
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
    for (let read = 0, setbacks = 0; setbacks < MOST_SETBACKS; ) {
      this.#watching.signal?.throwIfAborted();
      const step = await this.unit.ask("embedding.prepare", this.#of);
      if (step.facts) return step.facts;
      if (step.is_reading && step.progress <= read) setbacks++;
      read = step.is_reading ? step.progress : 1;
      this.#watching.onProgress?.(step);
    }
    const message =
      "Reading keeps starting over, since a file is still being written or another window shows " +
      "another embedding from the same place. Try again when that has ended.";
    throw new ProblemError(makeProblem("busy", "", message));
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

  /** The engine forgets the points whenever a file of their unit grows. */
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
