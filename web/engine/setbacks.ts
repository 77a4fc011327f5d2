import type { Problem } from "#api";
import { growthOf } from "./growth.ts";
import type { Job } from "./pool.ts";
import { INTERRUPTED } from "./problem.ts";
import type { Unit } from "./unit.ts";

/** Each death has its culprit, which is not read again, so only bad luck takes a unit this often. */
const MOST_INTERRUPTIONS = 5;

const FATAL = ["worker_died", "out_of_memory"];

/** Why the unit is gone, if its engine has died. */
export async function lossOf(unit: Unit): Promise<Problem | undefined> {
  const [first] = await unit.ask("unit.problems", {}).catch(() => []);
  return first?.code === "worker_died" || first?.code === INTERRUPTED.code ? first : undefined;
}

/** Keeps following from reading again and again a unit that kills or fills its engine. */
export class Setbacks<Locator> {
  #interruptions = 0;
  #bar: { job: Job<Locator>; problem: Problem } | undefined;

  note(job: Job<Locator>, problem: Problem): void {
    const isTooOften =
      problem.code === INTERRUPTED.code && ++this.#interruptions >= MOST_INTERRUPTIONS;
    if (isTooOften || FATAL.includes(problem.code)) this.#bar = { job, problem };
  }

  /** Why `job` is not to be read. Files that only grew still hold what went wrong. */
  barring(job: Job<Locator>): Problem | undefined {
    if (this.#bar && growthOf(this.#bar.job, job) === null) this.forget();
    return this.#bar?.problem;
  }

  forget(): void {
    this.#interruptions = 0;
    this.#bar = undefined;
  }
}
