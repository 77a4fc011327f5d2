import type { Problem } from "#api";
import type { Folder, FoundFile } from "../engine/pool.ts";
import type { BrowserFile } from "./browser-file.ts";

export interface BrowserFolder extends Folder<BrowserFile> {
  /** Lists it as it is now. Absent where the browser gave only a snapshot. */
  relist?(signal: AbortSignal): Promise<BrowserFolder>;
  /** Tells whether two folders are the same, where the browser can. */
  readonly handle?: FileSystemHandle | undefined;
}

export const LOOSE_FILES = "Files";

/** Collects a folder's files without touching them, since most of them are never needed. */
export class FolderListing implements BrowserFolder {
  readonly name: string;
  readonly paths: string[] = [];
  readonly problems: Problem[] = [];
  readonly #finders = new Map<string, () => Promise<FoundFile<BrowserFile>>>();

  constructor(name: string) {
    this.name = name;
  }

  /** `handle`, if there is one, is what the workers get in place of the file. */
  add(path: string, getFile: () => File | Promise<File>, handle?: FileSystemFileHandle): void {
    let unique = path;
    // Loose files from different folders may share a name.
    for (let copy = 2; this.#finders.has(unique); copy++) unique = `${copy}/${path}`;
    this.paths.push(unique);
    this.#finders.set(unique, async () => {
      const file = await getFile();
      return { locator: handle ?? file, size: file.size, modified: file.lastModified };
    });
  }

  find(path: string): Promise<FoundFile<BrowserFile>> {
    return this.#finders.get(path)?.() ?? Promise.reject(new Error("it is not in the folder"));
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
