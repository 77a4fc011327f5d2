import { randomInt } from "node:crypto";
import { isUnchanged } from "../../engine/growth.ts";
import type { UnitNews } from "../../engine/launcher-wire.ts";
import { lossOf, Setbacks } from "../../engine/setbacks.ts";
import type { Unit } from "../../engine/unit.ts";
import { readInView, stateOf, tryToExtend, type UnitState } from "../../engine/updates.ts";
import type { LogFile, LogJob } from "./log-folder.ts";

/** Pages go on asking a unit until they have heard of its successor. */
const LINGER_MS = 10_000;

/** So that a page which outlived another launcher finds none of its handles here. */
let nextHandle = randomInt(2 ** 47);

/** What the units of one launcher share. */
export type Register = { byHandle: Map<number, Unit<LogFile>>; revision: number };

type Reading = { handle: number; unit: Unit<LogFile>; job: LogJob; isWhole: boolean };

/** Keeps one unit up with its files, for every page at once. */
export class ServedUnit {
  /** Absent until something has been read. */
  news: UnitNews | undefined;
  /** That of the register when `news` last changed. */
  revision = 0;
  readonly setbacks = new Setbacks<LogFile>();
  readonly #register: Register;
  #current: Reading | undefined;

  constructor(register: Register) {
    this.#register = register;
  }

  isUpToDate(job: LogJob): boolean {
    const current = this.#current;
    return current?.isWhole === true && isUnchanged(current.job, job);
  }

  /** Closes it if its engine has died. */
  async checkOnEngine(): Promise<void> {
    const current = this.#current;
    const loss = current && (await lossOf(current.unit));
    if (!current || !loss) return;
    this.setbacks.note(current.job, loss);
    this.close();
  }

  /** Reads the new bytes, or everything again if a file was replaced. */
  async update(
    job: LogJob,
    open: () => Promise<Unit<LogFile>>,
    onProgress: (bytes: number) => void,
  ): Promise<void> {
    const old = this.#current;
    const grew = old && (await tryToExtend(old, job));
    const { handle, unit } = grew ? old : { unit: await open(), handle: nextHandle++ };
    const current = { handle, unit, job, isWhole: false };
    this.#current = current;
    this.#register.byHandle.set(handle, unit);
    try {
      // What pages show already stays until its successor is complete.
      await (old
        ? unit.read(onProgress)
        : readInView(unit, { onProgress }, (state) => this.#announce(current, state)));
      const state = await stateOf(unit, false);
      this.#announce(current, state);
      current.isWhole = !state.problems.some(({ code }) => code === "unreadable");
    } finally {
      if (old && !grew) this.#closeSoon(old);
    }
  }

  close(): void {
    if (this.#current) this.#closeSoon(this.#current);
    this.#current = undefined;
    this.news = undefined;
  }

  #announce({ handle, unit }: Reading, state: UnitState): void {
    this.news = { handle, plan: unit.plan, ...state };
    this.revision = ++this.#register.revision;
  }

  #closeSoon({ handle, unit }: Reading): void {
    setTimeout(() => {
      this.#register.byHandle.delete(handle);
      unit.close().catch(() => {});
    }, LINGER_MS);
  }
}
