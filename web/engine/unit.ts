import type { UnitPlan } from "#api";
import type { Source } from "./archive/source.ts";
import type { Arguments, Backend, QueryName, Reply, UnitReport } from "./backend.ts";
import { stepsOf } from "./job.ts";

export type RunPlace = { name: string; address: number };

/** The name of a query as `Unit.ask()` sends it, less any address. */
export const queryNameOf = (sent: string): string => sent.replace(/@\d{1,9}$/, "");

const summaryQueryOf = ({ kind }: UnitPlan) =>
  (kind === "run" ? "training.list" : `${kind}.summary`) as QueryName;

/** A training, a dump or a checkpoint, in whichever engine owns it. */
export class Unit<Locator = unknown> {
  readonly #backend: Backend<Locator>;
  readonly #id: number;
  /** One object for the unit and all of its runs. */
  #shared: { plan: UnitPlan; runs: Map<number, Unit<Locator>> };
  #run: RunPlace | undefined;

  constructor(plan: UnitPlan, backend: Backend<Locator>, id: number) {
    this.#shared = { plan, runs: new Map() };
    this.#backend = backend;
    this.#id = id;
  }

  get plan(): UnitPlan {
    return this.#shared.plan;
  }

  set plan(plan: UnitPlan) {
    this.#shared.plan = plan;
  }

  /** Its path in the folder. */
  get name(): string {
    return this.#run?.name ?? this.plan.name;
  }

  /**
   * The same unit, but its queries are about one of the parts or logs that "training.list" gives.
   * An address always gives the same object. The unit itself stands for its first part.
   */
  at({ name, address }: RunPlace): Unit<Locator> {
    const run = this.#shared.runs.get(address) ?? new Unit(this.plan, this.#backend, this.#id);
    run.#shared = this.#shared;
    run.#run = { name, address };
    this.#shared.runs.set(address, run);
    return run;
  }

  /** As `Backend.extend`. */
  async extend(plan: UnitPlan, files: Source<Locator>[], changed: number[]): Promise<boolean> {
    const isExtended = await this.#backend.extend(this.#id, plan, files, changed);
    if (isExtended) this.plan = plan;
    return isExtended;
  }

  ask<Name extends QueryName>(name: Name, args: Arguments<Name>): Promise<Reply<Name>> {
    const addressed = this.#run ? (`${name}@${this.#run.address}` as Name) : name;
    return this.#backend.ask(addressed, this.#id, args);
  }

  /** Reads what is new in its files, until `signal` aborts. */
  async read(
    onProgress: (bytes: number) => void = () => {},
    signal?: AbortSignal,
  ): Promise<UnitReport> {
    const stop = () => void this.#backend.stop(this.#id).catch(() => {});
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    try {
      return await this.#backend.read(this.#id, summaryQueryOf(this.plan), onProgress);
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  preview(): Promise<UnitReport> {
    return this.#backend.preview(this.#id, summaryQueryOf(this.plan));
  }

  /** Its part of the export document, as UTF-8 in pieces. `series` chooses among a log's. */
  async *exportJson(purge: boolean, series: number[] | null = null): AsyncGenerator<Uint8Array> {
    for await (const { value } of stepsOf(this, "unit.export", { purge, series })) {
      if (value.length > 0) yield value;
    }
  }

  close(): Promise<void> {
    return this.#backend.close(this.#id);
  }
}
