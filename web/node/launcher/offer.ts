// Which files leave the launcher: those of the share list, which `publish` goes by too.
import type { Pool } from "../../engine/pool.ts";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { type SharedFile, ShareList, textFilesOf } from "../../engine/share-list.ts";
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

const NOT_SERVED =
  "is a link to a file outside the folder, and is not served. Serve a folder that holds both, or link the file's folder.";

/**
 * A query would show any file as a config or a text log. So a training loses those that are links
 * to elsewhere, with a notice, and keeps the rest. Undefined if no log is left.
 */
export async function withoutStrayTexts(
  folder: LogFolder,
  unit: LogUnit,
): Promise<LogUnit | undefined> {
  const { plan } = unit;
  const strays = new Set<string>();
  for (const path of textFilesOf(plan)) {
    // One that cannot be found is reported when it is read.
    const target = await folder.linkTarget(path, path).catch(() => "inside");
    if (target === "inside" || target === "linked_folder") continue;
    strays.add(path);
    const hidden = "is a link to a hidden file, and is not served. Copy it in.";
    if (folder.problems.some((known) => known.path === path)) continue;
    folder.problems.push(makeProblem("outside", path, target === "hidden" ? hidden : NOT_SERVED));
  }
  if (strays.size === 0) return unit;
  const isKept = (path = "") => !strays.has(path);
  const logs = plan.logs.filter(({ name }) => isKept(name));
  if (logs.length === 0) return undefined;
  const files = unit.files.filter((_, i) => isKept(plan.files[i]));
  return {
    plan: { ...plan, logs, files: plan.files.filter(isKept), configs: plan.configs.filter(isKept) },
    files,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
  };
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
    throw new ProblemError(makeProblem("outside", path, NOT_SERVED));
  }
}
