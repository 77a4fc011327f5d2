// Which files leave the launcher. A log folder may be a home folder, and may hold any link.
import type { Pool } from "../../engine/pool.ts";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import type { LogFile, LogFolder, LogJob } from "./log-folder.ts";

/** The files that a page may have whole: those of the units, and the plugins' assets of runs. */
export class Offer {
  readonly #folder: LogFolder;
  readonly #pool: Pool<LogFile>;
  /** From each to the first file of its unit. */
  readonly #siblings = new Map<string, string | undefined>();

  constructor(folder: LogFolder, jobs: LogJob[], pool: Pool<LogFile>) {
    this.#pool = pool;
    this.#folder = folder;
    const runs = new Map<string, string | undefined>();
    for (const { plan } of jobs) {
      for (const path of plan.files) this.#siblings.set(path, plan.files[0]);
      if (plan.kind === "run") runs.set(plan.name === "." ? "" : `${plan.name}/`, plan.files[0]);
    }
    for (const path of folder.contents.paths) {
      for (const { index } of path.matchAll(/(?<=^|\/)plugins\//g)) {
        const run = path.slice(0, index);
        if (runs.has(run)) this.#siblings.set(path, runs.get(run));
      }
    }
  }

  get paths(): string[] {
    return [...this.#siblings.keys()];
  }

  /** Null unless the file is on offer. */
  async open(path: string): Promise<AsyncIterable<Uint8Array> | null> {
    if (!this.#siblings.has(path) || path.endsWith("/")) return null;
    if (await this.#folder.strays(path, this.#siblings.get(path)).catch(() => true)) return null;
    return this.#pool.bytesOf(await this.#folder.contents.find(path));
  }
}

/**
 * Of a run or a dump only records with sound checksums are ever shown. The other kinds would show
 * any file as a table or a tensor, so their files must not be links to elsewhere.
 */
export async function refuseStrayFiles(folder: LogFolder, { plan }: LogJob): Promise<void> {
  if (plan.kind === "run" || plan.kind === "dump") return;
  for (const path of plan.files) {
    if (!(await folder.strays(path, plan.files[0]))) continue;
    const message = "is a link to a file outside the folder, and is not served. Link its folder.";
    throw new ProblemError(makeProblem("outside", path, message));
  }
}
