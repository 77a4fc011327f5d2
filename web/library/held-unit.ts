import type { Arguments, QueryName, Reply } from "../engine/backend.ts";
import type { CatalogEntry } from "../engine/catalog.ts";
import { INTERRUPTED, ProblemError } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { outward } from "./errors.ts";
import { TensorloupeError } from "./public/error.ts";

/** What the objects of one `open()` need from it. */
export type Session = {
  purge: boolean;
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
  onRead: (unit: Unit) => Promise<void> = async () => {};
  /** Called once a reload is over. */
  onReloaded: () => Promise<void> = async () => {};
  /** Absent once the logs are closed. */
  entry: CatalogEntry | undefined;

  constructor(entry: CatalogEntry, session: Session) {
    this.name = entry.found.plan.name;
    this.entry = entry;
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
    if (state) return state.unit;
    if (failure) throw new ProblemError(failure);
    throw new TensorloupeError("closed", `'${this.name}' was closed, or its files are gone.`);
  }
}
