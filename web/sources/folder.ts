import type { Problem } from "#api";
import type { OpenFile } from "../engine/backend.ts";
import type { KeptListing } from "../engine/kept-listing.ts";
import type { Folder, FoundFile } from "../engine/pool.ts";
import type { BrowserFile } from "./browser-file.ts";
import { inTurn } from "./turns.ts";

export interface BrowserFolder extends Folder<BrowserFile> {
  /** Lists it as it is now. Absent where the browser gave only a snapshot. */
  relist?(signal: AbortSignal): Promise<BrowserFolder>;
  /** Spares following most calls of `relist`. */
  readonly kept?: KeptListing<BrowserFolder>;
  /** As `relist`, for a folder on the web, which is asked only when the user says so. */
  refetch?(signal: AbortSignal): Promise<BrowserFolder>;
  /** With neither: why picking it again would not help. Completes a sentence after its name. */
  readonly noRefresh?: string;
  /** Whether Chromium's handles listed it, which leave some names out. */
  readonly isByHandles?: boolean;
}

/** A file that is not at hand, and is read a range at a time. */
export type RangedFile = Pick<OpenFile, "size" | "read">;

export const LOOSE_FILES = "Files";

type Opener = () => Blob | RangedFile | Promise<Blob | RangedFile>;

/** By a key that stays the same from one listing of a drop to the next. */
const openers = new Map<string, Opener>();

/** Returns `key`, which is then a locator. */
export function registerFile(key: string, open: Opener): string {
  openers.set(key, open);
  return key;
}

/** A `File` cannot be read once it has grown, so a dropped one is fetched anew for every read. */
export async function openKey(key: string): Promise<Blob | RangedFile> {
  return openers.get(key)?.() ?? Promise.reject(new Error("it is no longer listed"));
}

/** Collects a folder's files without touching them, since most of them are never needed. */
export class FolderListing implements BrowserFolder {
  readonly name: string;
  readonly paths: string[] = [];
  readonly problems: Problem[] = [];
  readonly #drop: number | undefined;
  readonly #getters = new Map<string, () => File | Promise<File>>();

  /** `drop` identifies the drop, if the files can be had afresh. */
  constructor(name: string, drop?: number) {
    this.name = name;
    this.#drop = drop;
  }

  add(path: string, getFile: () => File | Promise<File>): void {
    let unique = path;
    // Loose files from different folders may share a name.
    for (let copy = 2; this.#getters.has(unique); copy++) unique = `${copy}/${path}`;
    this.paths.push(unique);
    this.#getters.set(unique, getFile);
  }

  async find(path: string): Promise<FoundFile<BrowserFile>> {
    const getFile = this.#getters.get(path);
    if (!getFile) throw new Error("it is not in the folder");
    const file = await getFile();
    const key = this.#drop === undefined ? null : `${this.#drop}/${path}`;
    if (key) registerFile(key, getFile);
    // Chromium asks the system for these only now, and waits.
    return inTurn(() => ({ locator: key ?? file, size: file.size, modified: file.lastModified }));
  }
}

/** From an `<input type="file">`, with or without `webkitdirectory`. */
export function folderOfFiles(files: File[]): BrowserFolder {
  const listing = new FolderListing(files[0]?.webkitRelativePath.split("/")[0] || LOOSE_FILES);
  for (const file of files) {
    listing.add(file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, () => file);
  }
  return listing;
}
