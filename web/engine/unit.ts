import type { UnitPlan } from "#api";
import type { Arguments, Backend, QueryName, Reply } from "./backend.ts";

/** A run or a dump, in whichever engine owns it. */
export class Unit {
  readonly plan: UnitPlan;
  readonly #backend: Omit<Backend<never>, "head" | "open">;
  readonly #id: number;

  constructor(plan: UnitPlan, backend: Omit<Backend<never>, "head" | "open">, id: number) {
    this.plan = plan;
    this.#backend = backend;
    this.#id = id;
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

  /** Its part of the export document, as UTF-8 in pieces. */
  async *exportJson(purge: boolean): AsyncGenerator<Uint8Array> {
    for (;;) {
      const bytes = await this.ask("unit.export", { purge });
      if (bytes.length === 0) return;
      yield bytes;
    }
  }

  close(): Promise<void> {
    return this.#backend.close(this.#id);
  }
}
