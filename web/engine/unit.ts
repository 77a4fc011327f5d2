import type { UnitPlan } from "#api";
import type { Source } from "./archive/source.ts";
import type { Arguments, Backend, QueryName, ReadExtent, Reply } from "./backend.ts";
import { stepsOf } from "./job.ts";

/** A run or a dump, in whichever engine owns it. */
export class Unit<Locator = unknown> {
  plan: UnitPlan;
  readonly #backend: Backend<Locator>;
  readonly #id: number;

  constructor(plan: UnitPlan, backend: Backend<Locator>, id: number) {
    this.plan = plan;
    this.#backend = backend;
    this.#id = id;
  }

  /** As `Backend.extend`. */
  async extend(plan: UnitPlan, files: Source<Locator>[], changed: number[]): Promise<boolean> {
    const isExtended = await this.#backend.extend(this.#id, plan, files, changed);
    if (isExtended) this.plan = plan;
    return isExtended;
  }

  ask<Name extends QueryName>(name: Name, args: Arguments<Name>): Promise<Reply<Name>> {
    return this.#backend.ask(name, this.#id, args);
  }

  /** Reads what is new in its files, until `signal` aborts. */
  async read(onProgress: (bytes: number) => void = () => {}, signal?: AbortSignal): Promise<void> {
    const stop = () => void this.#backend.stop(this.#id).catch(() => {});
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    try {
      await this.#backend.read(this.#id, onProgress);
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  extents(): Promise<ReadExtent[]> {
    return this.#backend.extents(this.#id);
  }

  /** Its part of the export document, as UTF-8 in pieces. */
  async *exportJson(purge: boolean): AsyncGenerator<Uint8Array> {
    for await (const { value } of stepsOf(this, "unit.export", { purge })) {
      if (value.length > 0) yield value;
    }
  }

  close(): Promise<void> {
    return this.#backend.close(this.#id);
  }
}
