import { randomUUID } from "node:crypto";
import type { Problem } from "#api";
import { type Contents, keyOf, type News, type UnitNews } from "../../engine/launcher-wire.ts";
import type { FoundFile, Pool } from "../../engine/pool.ts";
import { makeProblem, ProblemError, problemOf } from "../../engine/problem.ts";
import { onEngineDeath } from "../../engine/reviving.ts";
import type { Unit } from "../../engine/unit.ts";
import { type LogFile, LogFolder, type LogJob, unfollowedFiles } from "./log-folder.ts";
import { Offer, refuseStrayFiles } from "./offer.ts";
import type { ServeOptions } from "./options.ts";
import { type Register, ServedUnit } from "./served-unit.ts";

type Progress = NonNullable<News["progress"]>;
type Due = LogJob & { served: ServedUnit };

/** Listing an archive may kill an engine at every look. */
const MOST_ROUNDS = 3;

/**
 * The units of the launcher's folder. They are read once and belong to no page, so a second tab
 * costs nothing and a closed one leaves nothing behind. The disk is looked at only when asked.
 */
export class Catalog {
  /** The files that a page may have. */
  offer: Offer | undefined;
  readonly #session = randomUUID();
  readonly #pool: Pool<LogFile>;
  readonly #options: ServeOptions;
  readonly #register: Register = { byHandle: new Map(), revision: 0 };
  readonly #units = new Map<string, ServedUnit>();
  /** They are tried at every look, and announced only once they succeed. */
  readonly #failed = new WeakSet<ServedUnit>();
  #contents: { value: Contents; revision: number } | undefined;
  #problems: Problem[] = [];
  #unfollowed = new Map<string, FoundFile<LogFile>>();
  #look: { done: Promise<void>; progress: Progress } | undefined;
  #lookEndedAt: number | undefined;
  /** An engine has died since the last look began. */
  #hasLosses = false;

  constructor(pool: Pool<LogFile>, options: ServeOptions) {
    this.#pool = pool;
    this.#options = options;
    onEngineDeath(() => {
      this.#hasLosses = true;
    });
  }

  get units(): UnitNews[] {
    return [...this.#units.values()].flatMap((unit) => unit.news ?? []);
  }

  /** Those that belong to no unit. */
  get problems(): Problem[] {
    return this.#problems;
  }

  unit(handle: number): Unit {
    const unit = this.#register.byHandle.get(handle);
    if (unit) return unit;
    throw new ProblemError(makeProblem("replaced", "", "Its files were replaced or removed."));
  }

  /** Looks at the folder unless it has just done so, and resolves when no look is under way. */
  async refresh(maxAgeSeconds: number): Promise<void> {
    const endedAt = this.#lookEndedAt;
    const isDue = endedAt === undefined || performance.now() - endedAt >= maxAgeSeconds * 1000;
    if ((isDue || this.#hasLosses) && !this.#look) {
      const progress = { current: "", bytes: 0, bytesRead: 0 };
      const done = this.#lookUntilWhole(progress).finally(() => {
        this.#look = undefined;
        this.#lookEndedAt = performance.now();
      });
      this.#look = { done, progress };
    }
    await this.#look?.done;
  }

  /** What a page lacks that has the news of `revision`. */
  newsSince(session: string, revision: number): News {
    const known = session === this.#session ? revision : 0;
    const contents = this.#contents;
    return {
      session: this.#session,
      revision: this.#register.revision,
      contents: contents && contents.revision > known ? contents.value : null,
      changed: [...this.#units.values()].flatMap((unit) =>
        unit.news && unit.revision > known ? [unit.news] : [],
      ),
      problems: this.#problems,
      progress: this.#look?.progress ?? null,
    };
  }

  /** Reads again what dead engines held, but for the units that they were working on. */
  async #lookUntilWhole(progress: Progress): Promise<void> {
    for (let round = 0; round === 0 || (this.#hasLosses && round < MOST_ROUNDS); round++) {
      const checked = this.#hasLosses ? [...this.#units.values()] : [];
      this.#hasLosses = false;
      await Promise.all(checked.map((served) => served.checkOnEngine()));
      await this.#lookAtFolder(progress);
    }
  }

  async #lookAtFolder(progress: Progress): Promise<void> {
    const lookedAt = Date.now();
    const folder = await LogFolder.list(this.#pool, this.#options.roots, this.#unfollowed);
    const onProgress = (current: string, bytesRead: number, bytes: number) =>
      void Object.assign(progress, { current, bytesRead, bytes });
    const surveyed = await this.#pool.survey(folder, { onProgress }).catch((error) => {
      // With no file at all, the listing's own notice says why there is nothing.
      if (folder.paths.length > 0 || folder.problems.length === 0)
        folder.problems.push(problemOf(error));
      return { folder, jobs: [] };
    });
    onProgress("", 0, 0);
    const { jobs } = surveyed;
    folder.contents = surveyed.folder;
    // A unit whose folder could not be listed may still be there.
    const present = new Set(jobs.map((job) => keyOf(job.plan)));
    for (const [key, { news }] of this.#units) {
      if (!present.has(key) && !(news && folder.mayHide(news.plan.name))) this.#remove(key);
    }
    const due = jobs.flatMap((job): Due[] => {
      const served = this.#units.get(keyOf(job.plan)) ?? new ServedUnit(this.#register);
      this.#units.set(keyOf(job.plan), served);
      return served.isUpToDate(job) ? [] : [{ ...job, served }];
    });
    const offer = await Offer.of(folder, jobs, this.#pool);
    this.offer = offer;
    const isFirst = ({ served }: Due) => !served.news && !this.#failed.has(served);
    this.#noteContents(folder.name, offer, due.filter(isFirst));
    this.#problems = [...folder.problems, ...(await this.#read(due, folder, progress))];
    this.#noteContents(folder.name, offer, []);
    this.#unfollowed = unfollowedFiles(jobs, this.#options.inactiveSeconds, lookedAt);
  }

  /** Returns what went wrong. */
  async #read(due: Due[], folder: LogFolder, progress: Progress): Promise<Problem[]> {
    const failures: Problem[] = [];
    const { samples } = this.#options;
    progress.bytes = due.reduce((sum, job) => sum + job.bytes, 0);
    await this.#pool.run(due, async ({ served, ...job }, open) => {
      const name = job.plan.name === "." ? folder.name : job.plan.name;
      const bar = served.setbacks.barring(job);
      if (bar) return void failures.push({ ...bar, path: bar.path || name });
      let counted = 0;
      const onProgress = (bytes: number) => {
        progress.current = name;
        progress.bytesRead += bytes - counted;
        counted = bytes;
      };
      const openSampled = async () => {
        const unit = await open();
        if (job.plan.kind === "run") await unit.ask("run.sample", { samples });
        return unit;
      };
      try {
        await refuseStrayFiles(folder, job);
        await served.update(job, openSampled, onProgress);
      } catch (error) {
        served.setbacks.note(job, problemOf(error));
        served.close();
        this.#failed.add(served);
        failures.push(problemOf(error, name));
      }
      onProgress(job.bytes);
    });
    return failures;
  }

  #remove(key: string): void {
    this.#units.get(key)?.close();
    this.#units.delete(key);
  }

  #noteContents(name: string, { paths }: Offer, coming: Due[]): void {
    const plans = [...this.units, ...coming].map(({ plan }) => plan);
    const units = plans
      .map(({ kind, name }) => ({ kind, name }))
      .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    const value = { name, units, paths };
    if (JSON.stringify(value) === JSON.stringify(this.#contents?.value)) return;
    this.#contents = { value, revision: ++this.#register.revision };
  }
}
