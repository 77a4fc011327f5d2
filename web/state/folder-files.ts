// The files of a folder that is open in the browser, for downloads and for saved pages.
import { isMember } from "../engine/archive/source.ts";
import type { Surveyed } from "../engine/pool.ts";
import type { SharedFile } from "../engine/share-list.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { openKey } from "../sources/folder.ts";
import { keptCopyOf } from "../sources/kept-copies.ts";
import { pool } from "./pool.ts";

export type FolderFiles = {
  /** The folder's share list, as it is now. */
  list(): Promise<SharedFile[]>;
  /** As it is now. With `size` it may stop there, and a file that has grown is no failure. */
  read(path: string, size?: number): Promise<Blob>;
};

const PIECE_BYTES = 4 << 20;
const MOST_ATTEMPTS = 50;

/** A write between getting a dropped file and reading it fails the read, so it is got again. */
async function readPiece(key: string, offset: number, size: number): Promise<Blob> {
  for (let attempt = 1; ; attempt++) {
    const file = await openKey(key);
    if (!(file instanceof Blob)) return new Blob([await file.read(offset, size)]);
    try {
      return new Blob([await file.slice(offset, offset + size).arrayBuffer()]);
    } catch (error) {
      if (attempt === MOST_ATTEMPTS) throw error;
    }
  }
}

export function folderFiles(latest: () => Surveyed<BrowserFile>): FolderFiles {
  return {
    async list() {
      const { ShareList } = await import("../engine/share-list.ts");
      return new ShareList(latest().folder, latest().units).files();
    },
    async read(path, most = Number.POSITIVE_INFINITY) {
      const found = await latest().folder.find(path);
      const { locator } = found;
      if (locator instanceof Blob) return keptCopyOf(locator);
      const size = Math.min(found.size, most);
      const pieces: Blob[] = []; // The browser may keep these on disk.
      if (isMember(locator)) {
        for await (const bytes of pool.bytesOf(found)) pieces.push(new Blob([bytes]));
      } else {
        for (let at = 0; at < size; at += PIECE_BYTES)
          pieces.push(await readPiece(locator, at, Math.min(PIECE_BYTES, size - at)));
      }
      return new Blob(pieces);
    },
  };
}
