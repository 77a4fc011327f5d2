import type { Arguments, QueryName, Reply } from "../engine/backend.ts";
import type { CatalogEntry, UnitState } from "../engine/catalog.ts";
import { INTERRUPTED, ProblemError } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { outward } from "./errors.ts";
import { TensorloupeError } from "./public/error.ts";
import type { Run } from "./public/run.ts";

/** What the objects of one `open()` need from it. */
export type Session = {
  purge: boolean;
  run(name: string): Run | undefined;
  paths(): readonly string[];
  readFile(path: string): Promise<Uint8Array>;
  reload(held: HeldUnit): Promise<void>;
  /** Resolves once the units of a dead engine have been read into a new one. */
  recover(): Promise<void>;
};

/** Stands between a public object and its unit, which a reload or a dead engine may replace. */
export class HeldUnit {
  readonly name: string;
  readonly session: Session;
  /**
   * Has the public object fetch what its synchronous members give, after each read. It must ask
   * `unit` itself, since `use()` may wait for that very read to end.
   */
  onRead: (unit: Unit, summary: unknown) => Promise<void> = async () => {};
  /** Called once a reload is over. */
  onReloaded: () => Promise<void> = async () => {};
  /** Absent once the logs are closed. */
  entry: CatalogEntry | undefined;
  /** The entry's latest state that held this object, and the unit or run that it is there. */
  place: { state: UnitState; unit: Unit } | undefined;

  constructor(name: string, session: Session) {
    this.name = name;
    this.session = session;
  }

  /** `work` is begun once more if another unit has killed the engine. */
  use<T>(work: (unit: Unit) => Promise<T>): Promise<T> {
    const attempt = async () => work(this.#unit());
    return outward(attempt()).catch(async (error) => {
      if (!(error instanceof TensorloupeError) || error.code !== INTERRUPTED.code) throw error;
      await this.session.recover();
      return outward(attempt());
    });
  }

  ask<Name extends QueryName>(name: Name, args: Arguments<Name>): Promise<Reply<Name>> {
    return this.use((unit) => unit.ask(name, args));
  }

  #unit(): Unit {
    const { state, failure } = this.entry ?? {};
    if (this.place && this.place.state === state) return this.place.unit;
    if (failure) throw new ProblemError(failure);
    throw new TensorloupeError("closed", `'${this.name}' was closed, or its files are gone.`);
  }
}
