// Which files leave the launcher: those of the share list, which `publish` goes by too.
import type { Pool } from "../../engine/pool.ts";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { type SharedFile, ShareList } from "../../engine/share-list.ts";
import type { LogFile, LogFolder, LogUnit } from "./log-folder.ts";

/** The files that a page may have whole. Links are followed anew each time that one is opened. */
export class Offer {
  /** For the page to list a run's assets by. */
  readonly paths: string[];
  readonly #list: ShareList;
  readonly #folder: LogFolder;
  readonly #pool: Pool<LogFile>;

  static async of(folder: LogFolder, units: LogUnit[], pool: Pool<LogFile>): Promise<Offer> {
    const list = new ShareList(folder.contents, units, (...paths) => folder.linkTarget(...paths));
    const assets = list.candidates.filter((path) => list.isAsset(path));
    const examined = await Promise.all(assets.map((path) => list.file(path)));
    const refused = new Set(examined.flatMap((file) => (file?.leftOut ? file.path : [])));
    const paths = list.candidates.filter((path) => !refused.has(path));
    return new Offer(paths, list, folder, pool);
  }

  private constructor(paths: string[], list: ShareList, folder: LogFolder, pool: Pool<LogFile>) {
    this.paths = paths;
    this.#list = list;
    this.#folder = folder;
    this.#pool = pool;
  }

  files(): Promise<SharedFile[]> {
    return this.#list.files();
  }

  /** Null unless the file is on offer. */
  async open(path: string): Promise<AsyncIterable<Uint8Array> | null> {
    const file = await this.#list.file(path);
    if (!file || file.leftOut) return null;
    return this.#pool.bytesOf(await this.#folder.contents.find(path));
  }
}

/**
 * Of a file of records only those with sound checksums are ever shown. Other units would show any
 * file as a table or a tensor, so their files must not be links to elsewhere.
 */
export async function refuseStrayFiles(folder: LogFolder, { plan }: LogUnit): Promise<void> {
  if (plan.has_checksummed_records) return;
  for (const path of plan.files) {
    const target = await folder.linkTarget(path, plan.files[0] ?? path);
    if (target !== "outside" && target !== "same_name") continue;
    const message =
      "is a link to a file outside the folder, and is not served. Serve a folder that holds both, or link the file's folder.";
    throw new ProblemError(makeProblem("outside", path, message));
  }
}
