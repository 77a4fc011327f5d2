import type { Problem } from "#api";
import type { Folder, FoundFile } from "../engine/pool.ts";
import type { BrowserFile } from "./browser-file.ts";

export interface BrowserFolder extends Folder<BrowserFile> {
  /** Lists it as it is now. Absent where the browser gave only a snapshot. */
  relist?(signal: AbortSignal): Promise<BrowserFolder>;
}

export const LOOSE_FILES = "Files";

/** By a key that stays the same from one listing of a drop to the next. */
const droppedFiles = new Map<string, () => File | Promise<File>>();

/** A `File` cannot be read once it has grown, so a dropped one is fetched anew for every read. */
export async function fetchFile(file: BrowserFile): Promise<Blob> {
  if (file instanceof Blob) return file;
  return droppedFiles.get(file)?.() ?? Promise.reject(new Error("it is no longer listed"));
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
    if (key) droppedFiles.set(key, getFile);
    return { locator: key ?? file, size: file.size, modified: file.lastModified };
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
