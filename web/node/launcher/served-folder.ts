import { randomInt, randomUUID } from "node:crypto";
import type { Problem } from "#api";
import { Catalog, keyOf, newSerial, type UnitState } from "../../engine/catalog.ts";
import type { KeptListing } from "../../engine/kept-listing.ts";
import type { Contents, News } from "../../engine/launcher-wire.ts";
import { type FoundFile, noProgress, type Pool, type Progress } from "../../engine/pool.ts";
import { makeProblem, ProblemError, problemOf } from "../../engine/problem.ts";
import type { Unit } from "../../engine/unit.ts";
import {
  type LogFile,
  LogFolder,
  listRoots,
  type RootsListing,
  unfollowedFiles,
} from "./log-folder.ts";
import { Offer, refuseStrayFiles, withoutStrayTexts } from "./offer.ts";
import type { ServeOptions } from "./options.ts";

/** Pages go on asking a unit until they have heard of its successor. */
const LINGER_MS = 10_000;

/**
 * The launcher's folder, as pages see it. Its units are read once and belong to no page, so a second
 * tab costs nothing and a closed one leaves nothing behind. The disk is scanned only when asked.
 */
export class ServedFolder {
  /** The files that a page may have. Absent until the folder has been listed. */
  offer: Offer | undefined;
  readonly #session = randomUUID();
  readonly #pool: Pool<LogFile>;
  readonly #options: ServeOptions;
  readonly #catalog: Catalog<LogFile>;
  readonly #handles = new Map<Unit, number>();
  readonly #byHandle = new Map<number | undefined, Unit>();
  /** Random, so that a page which outlived another launcher finds none of its handles here. */
  #nextHandle = randomInt(2 ** 47);
  #name = "";
  #contents = { json: "null", revision: 0 };
  #unfollowed = new Map<string, FoundFile<LogFile>>();
  #kept: KeptListing<RootsListing> | undefined;
  #scan: { done: Promise<void>; progress: Progress } | undefined;
  #scanEndedAt = Number.NEGATIVE_INFINITY;

  constructor(pool: Pool<LogFile>, options: ServeOptions) {
    this.#pool = pool;
    this.#options = options;
    this.#catalog = new Catalog(pool, {
      samples: options.samples,
      previews: true,
      retire: (close, unit) =>
        void setTimeout(() => {
          this.#byHandle.delete(this.#handles.get(unit));
          this.#handles.delete(unit);
          close();
        }, LINGER_MS),
    });
  }

  get states(): UnitState[] {
    return this.#catalog.entries.flatMap(({ state }) => state ?? []);
  }

  /** Those that belong to no unit. */
  get problems(): Problem[] {
    return this.#catalog.problems;
  }

  unit(handle: number): Unit {
    const unit = this.#byHandle.get(handle);
    if (unit) return unit;
    throw new ProblemError(makeProblem("replaced", "", "Its files were replaced or removed."));
  }

  /** Scans the folder unless it has just done so, and resolves when no scan is under way. */
  async refresh(maxAgeSeconds: number): Promise<void> {
    const isDue = performance.now() - this.#scanEndedAt >= maxAgeSeconds * 1000;
    if ((isDue || this.#catalog.needsRecovery) && !this.#scan) {
      if (maxAgeSeconds === 0) this.#kept = undefined; // The user has asked.
      const progress = noProgress();
      const done = this.#scanFolder(progress).finally(() => {
        this.#scan = undefined;
        this.#scanEndedAt = performance.now();
      });
      this.#scan = { done, progress };
    }
    await this.#scan?.done;
  }

  /** What a page lacks that has the news of `revision`. */
  newsSince(session: string, revision: number): News {
    const known = session === this.#session ? revision : 0;
    const { states, problems } = this;
    const contents = this.#currentContents();
    const json = JSON.stringify(contents);
    if (json !== this.#contents.json) this.#contents = { json, revision: newSerial() };
    return {
      session: this.#session,
      revision: states.reduce(
        (most, state) => Math.max(most, state.revision),
        this.#contents.revision,
      ),
      contents: this.#contents.revision > known ? contents : null,
      changed: states
        .filter((state) => state.revision > known)
        .map(({ unit, ...state }) => ({ ...state, plan: unit.plan, handle: this.#handleOf(unit) })),
      problems,
      progress: this.#scan?.progress ?? null,
    };
  }

  #handleOf(unit: Unit): number {
    const handle = this.#handles.get(unit) ?? this.#nextHandle++;
    this.#handles.set(unit, handle);
    this.#byHandle.set(handle, unit);
    return handle;
  }

  /** A unit that has failed is tried at every scan, and announced only once it succeeds. */
  #currentContents(): Contents | null {
    if (!this.offer) return null;
    const units = this.#catalog.entries
      .filter(({ failure }) => !failure)
      .map(({ found: { plan } }) => ({ kind: plan.kind, name: plan.name }))
      .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    return { name: this.#name, units, paths: this.offer.paths };
  }

  async #survey(listing: RootsListing, progress: Progress) {
    const folder = new LogFolder(listing, this.#unfollowed);
    const surveyed = await this.#pool.survey(folder, { progress }).catch((error) => {
      // With no file at all, the listing's own notice says why there is nothing.
      if (folder.paths.length > 0 || folder.problems.length === 0)
        folder.problems.push(problemOf(error));
      return { folder, units: [] };
    });
    folder.contents = surveyed.folder;
    return { folder, surveyed };
  }

  async #surveyAnew(progress: Progress) {
    const { listing, kept } = await listRoots(this.#pool, this.#options.roots);
    this.#kept = kept;
    return this.#survey(listing, progress);
  }

  async #scanFolder(progress: Progress): Promise<void> {
    const beganAt = Date.now();
    const { folder, surveyed } =
      (await this.#kept?.reuse((listing) => this.#survey(listing, progress))) ??
      (await this.#surveyAnew(progress));
    const servable = await Promise.all(surveyed.units.map((one) => withoutStrayTexts(folder, one)));
    const units = servable.filter((unit) => unit !== undefined);
    this.#name = folder.name;
    this.offer = await Offer.of(folder, units, this.#pool);
    await this.#catalog.update(
      {
        units,
        problems: folder.problems,
        rootName: folder.name,
        mayHide: (name) => folder.mayHide(name),
        check: (found) => refuseStrayFiles(folder, found),
      },
      { progress },
    );
    this.#unfollowed = unfollowedFiles(units, this.#options.inactiveSeconds, beganAt);
  }
}
