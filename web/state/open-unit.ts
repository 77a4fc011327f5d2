import { isUnchanged } from "../engine/growth.ts";
import type { Job } from "../engine/pool.ts";
import { ProblemError, problemOf } from "../engine/problem.ts";
import { lossOf, Setbacks } from "../engine/setbacks.ts";
import type { Unit } from "../engine/unit.ts";
import { readInView, stateOf, tryToExtend, type UnitState } from "../engine/updates.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { newRevision, newUnitId } from "./unit-ids.ts";
import { type Snapshot, stageUnit } from "./units.ts";

/** A unit of this size is shown after its first block, and a smaller one only if it is slow. */
const LARGE_BYTES = 16 << 20;

export type BrowserJob = Job<BrowserFile>;
export type Surroundings = Pick<Snapshot<never>, "origin" | "paths" | "files">;

export type Reading = {
  open(): Promise<Unit<BrowserFile>>;
  signal: AbortSignal;
  onProgress(bytes: number): void;
};

/** Keeps one unit up with its files, under an id that stays when they are replaced. */
export class OpenUnit {
  readonly setbacks = new Setbacks<BrowserFile>();
  readonly #id = newUnitId();
  #current: { unit: Unit<BrowserFile>; job: BrowserJob; isWhole: boolean } | undefined;

  isUpToDate(job: BrowserJob): boolean {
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

  /** Reads the new bytes, or everything again if a file was replaced. After a failure it is closed. */
  async update(job: BrowserJob, around: Surroundings, reading: Reading): Promise<void> {
    const bar = this.setbacks.barring(job);
    if (bar) throw new ProblemError(bar);
    const old = this.#current;
    const grew = old && (await tryToExtend(old, job));
    const unit = grew ? old.unit : await reading.open();
    this.#current = { unit, job, isWhole: false };
    try {
      // What is already on screen stays there until its successor is complete.
      await (old
        ? unit.read(reading.onProgress, reading.signal)
        : readInView(unit, { ...reading, isUrgent: job.bytes >= LARGE_BYTES }, (state) =>
            this.#stage(unit, around, state),
          ));
      const state = await stateOf(unit, false);
      this.#stage(unit, around, state);
      this.#current.isWhole = !state.problems.some(
        ({ code }) => code === "cancelled" || code === "unreadable",
      );
    } catch (error) {
      this.setbacks.note(job, problemOf(error));
      this.close();
      throw error;
    } finally {
      if (old && !grew) closeSoon(old.unit);
    }
  }

  close(): void {
    stageUnit(this.#id, null);
    if (this.#current) closeSoon(this.#current.unit);
    this.#current = undefined;
  }

  #stage(unit: Unit, around: Surroundings, state: UnitState): void {
    stageUnit(this.#id, { ...around, ...state, id: this.#id, revision: newRevision(), unit });
  }
}

/** Views go on asking a unit until they have been told of its end. */
function closeSoon(unit: Unit): void {
  setTimeout(() => unit.close().catch(() => {}), 5000);
}
