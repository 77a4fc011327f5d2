// Writes and reads the data in a page that "Save as HTML" made.
import { formatBytes } from "../engine/format.ts";
import { messageOf } from "../engine/problem.ts";
import { parseSavedList, SAVED, type SavedList } from "../engine/shared-formats.ts";
import { singleFileText } from "./carried.ts";
import { type BrowserFolder, FolderListing } from "./folder.ts";
import { pack, unpack } from "./packing.ts";
import { SAVED_LIST_ID } from "./page-marks.ts";

const PART_CLASS = "tensorloupe-part";
const PART_BYTES = 4 << 20;

/** A browser holds the whole text of a page in memory, and its data again once unpacked. */
const MOST_PAGE_BYTES = 500e6;

const STALE_FILE =
  "has changed since it was chosen, and the browser no longer lets this page read it. " +
  "Drop the folder on the page, or choose it again";

export type Contents = {
  name: string;
  view: string;
  files: { path: string; read(): Promise<Blob> }[];
};

export async function writeSavedPage(
  { name, view, files }: Contents,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Blob> {
  const app = await singleFileText();
  const endOfHead = app.lastIndexOf("</head>");
  if (!app.includes('id="tensorloupe-engine"') || endOfHead < 0)
    throw new Error("the server sent something other than the single file. Reload the page");
  const list: SavedList = { ...SAVED, name, view, files: [] };
  const elements: Blob[] = [];
  let pageBytes = app.length;
  for (const [i, { path, read }] of files.entries()) {
    const fail = (error: unknown) => {
      const isStale = error instanceof DOMException && error.name === "NotReadableError";
      throw new Error(`${path} ${isStale ? STALE_FILE : `cannot be read (${messageOf(error)})`}`);
    };
    const content = await read().catch(fail);
    const parts: number[] = [];
    for (let at = 0; at < content.size; at += PART_BYTES) {
      signal.throwIfAborted();
      onProgress((i + at / content.size) / files.length);
      // Read as a stream, a file would not say why it failed.
      const bytes = await content
        .slice(at, at + PART_BYTES)
        .arrayBuffer()
        .catch(fail);
      const text = await pack(new Blob([bytes]));
      pageBytes += text.length;
      if (pageBytes > MOST_PAGE_BYTES) {
        throw new Error(
          `the file would pass ${formatBytes(MOST_PAGE_BYTES)}, which browsers open badly. ` +
            "Choose less, or use tensorloupe publish",
        );
      }
      parts.push(elements.length);
      const tag = `<script type="application/octet-stream" class="${PART_CLASS}">`;
      elements.push(new Blob([tag, text, "</script>\n"]));
    }
    list.files.push({ path, size: content.size, parts });
  }
  const json = JSON.stringify(list).replaceAll("<", "\\u003c");
  const listElement = `<script type="application/json" id="${SAVED_LIST_ID}">${json}</script>\n`;
  return new Blob([app.slice(0, endOfHead), listElement, ...elements, app.slice(endOfHead)], {
    type: "text/html",
  });
}

/** The folder that this page holds. */
export function savedFolder(listText: string): BrowserFolder {
  const { name, files } = parseSavedList(listText, "This file");
  const elements = document.querySelectorAll(`script.${PART_CLASS}`);
  const listing = new FolderListing(name);
  for (const { path, size, parts } of files) {
    const unpackFile = async () => {
      const pieces: Blob[] = [];
      for (const part of parts) {
        pieces.push(await unpack(elements[part]?.textContent ?? "").catch(() => new Blob()));
      }
      const file = new File(pieces, path, { lastModified: 0 });
      if (file.size === size) return file;
      throw new Error("its copy in this HTML file is damaged or cut short");
    };
    let unpacked: Promise<File> | undefined;
    listing.add(path, () => {
      unpacked ??= unpackFile();
      return unpacked;
    });
  }
  return Object.assign(listing, { noRefresh: "was saved in this file, and does not change." });
}
