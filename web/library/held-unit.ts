import type { Arguments, QueryName, Reply } from "../engine/backend.ts";
import type { Unit } from "../engine/unit.ts";
import { outward } from "./errors.ts";
import { TensorloupeError } from "./public/error.ts";

/** What the objects of one `open()` need from it. */
export type Session = {
  purge: boolean;
  paths(): readonly string[];
  readFile(path: string): Promise<Uint8Array>;
  reload(held: HeldUnit): Promise<void>;
};

/** Stands between a public object and its unit, which a reload may replace or close. */
export class HeldUnit {
  readonly name: string;
  readonly session: Session;
  /** Has the public object fetch what its synchronous members give. Called after each read. */
  onRead: () => Promise<void> = async () => {};
  /** Called once a reload is over. */
  onReloaded: () => Promise<void> = async () => {};
  current: Unit | undefined;

  constructor(name: string, session: Session) {
    this.name = name;
    this.session = session;
  }

  async use<T>(work: (unit: Unit) => Promise<T>): Promise<T> {
    if (this.current) return outward(work(this.current));
    throw new TensorloupeError("closed", `'${this.name}' was closed, or its files are gone.`);
  }

  ask<Name extends QueryName>(name: Name, args: Arguments<Name>): Promise<Reply<Name>> {
    return this.use((unit) => unit.ask(name, args));
  }
}

/** Runs pieces of work one after another, whether or not the last failed. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}
