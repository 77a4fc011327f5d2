import { signal as observable } from "@preact/signals";
import type { Problem } from "#api";
import { isArchiveName } from "../engine/archive/folder.ts";
import type { Source } from "../engine/archive/source.ts";
import { compareNames } from "../engine/joining/natural-order.ts";
import type { Folder } from "../engine/pool.ts";
import { makeProblem, problemOf } from "../engine/problem.ts";
import { onEngineDeath } from "../engine/reviving.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { type BrowserFolder, LOOSE_FILES } from "../sources/folder.ts";
import { folderFiles } from "./folder-files.ts";
import { type BrowserJob, OpenUnit } from "./open-unit.ts";
import { pool } from "./pool.ts";
import { publishUnits } from "./units.ts";

export type Progress = { current: string; bytesRead: number; bytes: number };

/** A listing with one of these failed in part, and says nothing about what is gone. */
const GAPS = ["unreadable", "failed", "nothing_found", "hidden_name", "truncated", "worker_died"];

const keyOf = ({ plan }: BrowserJob) => `${plan.kind} ${plan.name}`;

/** A listing, and the units in it with the runs first. A failure to find any is one of `problems`. */
export type Survey = {
  listing: BrowserFolder;
  /** The listing with the files of its open archives. */
  contents: Folder<Source<BrowserFile>>;
  jobs: BrowserJob[];
  problems: Problem[];
};

/** `progress` follows the listing of an archive, which for a .tar.gz is a pass over all of it. */
export async function survey(
  listing: BrowserFolder,
  signal?: AbortSignal,
  progress?: Progress,
): Promise<Survey> {
  const isLoose = listing.name === LOOSE_FILES;
  const [only = ""] = listing.paths.length === 1 ? listing.paths : [];
  if (isLoose && isArchiveName(only)) Object.assign(listing, { name: only });
  const show = (current: string, bytesRead: number, bytes: number) => {
    if (progress) Object.assign(progress, { current, bytesRead, bytes });
  };
  try {
    const { folder, jobs } = await pool.survey(listing, { isLoose, signal, onProgress: show });
    show("", 0, 0);
    jobs.sort(
      (a, b) => b.plan.kind.localeCompare(a.plan.kind) || compareNames(a.plan.name, b.plan.name),
    );
    return { listing, contents: folder, jobs, problems: listing.problems };
  } catch (error) {
    return {
      listing,
      contents: listing,
      jobs: [],
      problems: [...listing.problems, problemOf(error)],
    };
  }
}

const fingerprintOf = ({ listing, jobs }: Survey) =>
  JSON.stringify([
    listing.name,
    jobs.map((job) => [job.plan.files, job.files.map((f) => [f.size, f.modified])]),
  ]);

/** One drop or choice of the user's, and the units that came of it. */
export class OpenFolder {
  /** Its name, made distinct from those of the other open folders. */
  readonly origin: string;
  /** Following must not take up what the user has cancelled. */
  wasCancelled = false;
  readonly #problems = observable<Problem[]>([]);
  #latest: Survey;
  readonly #files = folderFiles(() => this.#latest);
  readonly #units = new Map<string, OpenUnit>();
  #lastUpdate: Promise<unknown> = Promise.resolve();

  constructor(origin: string, first: Survey) {
    this.origin = origin;
    this.#latest = first;
    onEngineDeath(() => void (this.isEmpty || this.#recover()));
  }

  get listing(): BrowserFolder {
    return this.#latest.listing;
  }

  /** Those that belong to no open unit. */
  get problems(): Problem[] {
    return this.#problems.value;
  }

  get isEmpty(): boolean {
    return this.#units.size === 0;
  }

  /** Browsers give no path, so this goes by names, sizes and times. */
  async isSameAs(other: Survey, signal: AbortSignal): Promise<boolean> {
    if (this.listing.name !== other.listing.name) return false;
    const now = this.listing.relist
      ? await survey(await this.listing.relist(signal))
      : this.#latest;
    const isSame = fingerprintOf(now) === fingerprintOf(other);
    if (isSame) this.#forgetSetbacks(); // The user has opened it again.
    return isSame;
  }

  /** Brings the units up to a survey, counting the bytes in `progress`. Updates take turns. */
  update(found: Survey, signal: AbortSignal, progress: Progress): Promise<void> {
    return this.#inTurn(() => this.#update(found, signal, progress));
  }

  /** Reads again what a dead engine held, but for the units that it was working on. */
  #recover(): Promise<void> {
    return this.#inTurn(async () => {
      await Promise.all([...this.#units.values()].map((unit) => unit.checkOnEngine()));
      const { signal } = new AbortController();
      const quiet = { current: "", bytes: 0, bytesRead: 0 };
      await this.#update(this.#latest, this.wasCancelled ? AbortSignal.abort() : signal, quiet);
      publishUnits();
    });
  }

  /** Reads again what was left out, even if it has killed or filled an engine before. */
  retry(signal: AbortSignal, progress: Progress): Promise<void> {
    this.#forgetSetbacks();
    return this.#inTurn(() => this.#update(this.#latest, signal, progress));
  }

  #forgetSetbacks(): void {
    for (const unit of this.#units.values()) unit.setbacks.forget();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#lastUpdate.then(work);
    this.#lastUpdate = done.catch(() => {});
    return done;
  }

  async #update(found: Survey, signal: AbortSignal, progress: Progress): Promise<void> {
    this.#latest = found;
    const problems = [...found.problems];
    const hasGaps = problems.some(({ code }) => GAPS.includes(code));
    const present = new Set(found.jobs.map(keyOf));
    for (const [key, unit] of hasGaps ? [] : this.#units) {
      if (present.has(key)) continue;
      unit.close();
      this.#units.delete(key);
    }
    const due = found.jobs.flatMap((job) => {
      const unit = this.#units.get(keyOf(job)) ?? new OpenUnit();
      this.#units.set(keyOf(job), unit);
      return unit.isUpToDate(job) ? [] : [{ ...job, unit }];
    });
    progress.bytes = due.reduce((sum, job) => sum + job.bytes, 0);

    const around = {
      origin: this.origin,
      paths: found.contents.paths,
      files: this.#files,
    };
    const skipped: string[] = [];
    await pool.run(due, async ({ unit, ...job }, open) => {
      const name = job.plan.name === "." ? this.origin : job.plan.name;
      if (signal.aborted) return void skipped.push(name);
      let counted = 0;
      const onProgress = (bytes: number) => {
        progress.current = name;
        progress.bytesRead += bytes - counted;
        counted = bytes;
      };
      await unit
        .update(job, around, { open, signal, onProgress })
        .catch((error) => problems.push(problemOf(error, name)));
      onProgress(job.bytes);
    });
    if (skipped[0]) {
      problems.push({
        ...makeProblem("cancelled", skipped[0], "not read: loading was cancelled."),
        count: skipped.length,
      });
    }
    this.#problems.value = problems;
    this.wasCancelled = signal.aborted;
  }
}
