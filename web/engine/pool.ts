import type { Problem, UnitPlan } from "#api";
import type { Backend } from "./backend.ts";
import { describeProblem, makeProblem, ProblemError, unreadable } from "./problem.ts";
import { Unit } from "./unit.ts";

export type FoundFile<Locator> = { locator: Locator; size: number; modified: number };

/** A tree of files. Listing it is cheap; a file is looked at only if it belongs to a unit. */
export interface Folder<Locator> {
  readonly name: string;
  /** Relative, with "/". That of an empty folder ends in "/". */
  readonly paths: string[];
  /** What could not be listed. Discovery adds the files that it knows and cannot open. */
  readonly problems: Problem[];
  find(path: string): Promise<FoundFile<Locator>>;
}

/** A unit that has been found and has yet to be read. */
export type Job<Locator> = { plan: UnitPlan; files: FoundFile<Locator>[]; bytes: number };

/** While one unit of an engine waits for a file, another is scanned. */
const UNITS_AT_ONCE = 2;

/** Engines that share no memory, each with its own units. They are started as they are needed. */
export class Pool<Locator> {
  readonly #size: number;
  readonly #start: () => Promise<Backend<Locator>>;
  readonly #backends: Promise<Backend<Locator>>[] = [];
  #nextFirst = 0;

  constructor(size: number, start: () => Promise<Backend<Locator>>) {
    this.#size = size;
    this.#start = start;
  }

  /** Starts the first engine before anything is asked of it. */
  warmUp(): void {
    this.#backend(0).catch(() => {}); // Its first user hears of a failure.
  }

  /** Rejects if the folder holds no unit, saying what was seen and what was looked for. */
  async discover(folder: Folder<Locator>): Promise<Job<Locator>[]> {
    const backend = await this.#backend(0);
    let found = await backend.ask("discover", 0, { paths: folder.paths });
    if (found.wanted_heads.length > 0) {
      const headOf = async (path: string) => backend.head((await folder.find(path)).locator);
      const heads = await Promise.all(
        // A file that cannot be read now is reported when its unit is read.
        found.wanted_heads.map(async (path) => ({
          path,
          bytes: await headOf(path).catch(() => new Uint8Array()),
        })),
      );
      found = await backend.ask("discover", 0, { paths: folder.paths, heads });
    }
    if (found.units.length === 0) {
      const reasons = found.problems.map(describeProblem);
      const message = ["nothing to open here.", ...reasons, found.why_nothing].join(" ");
      throw new ProblemError(makeProblem("nothing_found", folder.name, message));
    }
    folder.problems.push(...found.problems);
    return Promise.all(found.units.map((plan) => jobOf(plan, folder)));
  }

  /**
   * Calls `work` for each job, a few at a time, with a function that opens the job's unit in an
   * engine that is free. `work` reads the unit, and handles its own failures.
   */
  async run<J extends Job<Locator>>(
    jobs: J[],
    work: (job: J, open: () => Promise<Unit<Locator>>) => Promise<void>,
  ): Promise<void> {
    const waiting = jobs.values();
    const first = this.#nextFirst;
    this.#nextFirst += jobs.length; // So that drop after drop does not fill one engine's memory.
    const lane = async (_: unknown, number: number) => {
      for (const job of waiting) {
        await work(job, async () => {
          const backend = await this.#backend((first + number) % this.#size);
          const locators = job.files.map((file) => file.locator);
          return new Unit(job.plan, backend, await backend.open(job.plan, locators));
        });
      }
    };
    await Promise.all(
      Array.from({ length: Math.min(this.#size * UNITS_AT_ONCE, jobs.length) }, lane),
    );
  }

  #backend(index: number): Promise<Backend<Locator>> {
    this.#backends[index] ??= this.#start();
    return this.#backends[index];
  }
}

async function jobOf<Locator>(planned: UnitPlan, folder: Folder<Locator>): Promise<Job<Locator>> {
  const results = await Promise.allSettled(planned.files.map((path) => folder.find(path)));
  const plan: UnitPlan = { ...planned, files: [], problems: [...planned.problems] };
  const files: FoundFile<Locator>[] = [];
  for (const [i, result] of results.entries()) {
    const path = planned.files[i] ?? "";
    if (result.status === "fulfilled") {
      plan.files.push(path);
      files.push(result.value);
    } else {
      plan.problems.push(unreadable(path, result.reason));
    }
  }
  return { plan, files, bytes: files.reduce((sum, file) => sum + file.size, 0) };
}
