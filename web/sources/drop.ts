// Lists what was dropped. Entries are preferred to handles: Chromium's handles silently leave out
// every name that Windows would not allow, such as "12:00:00", and are never granted for some
// folders, such as those under ~/.cache. They serve only on a file:// page, where its entries fail,
// and for recent folders, since entries cannot be stored.
import {
  type FolderTime,
  KeptListing,
  type ListingNotes,
  newNotes,
} from "../engine/kept-listing.ts";
import { makeProblem, ProblemError, unreadable } from "../engine/problem.ts";
import { type BrowserFolder, FolderListing, LOOSE_FILES } from "./folder.ts";
import { KEEPS_HANDLES, type RecentFolder, rememberFolder } from "./recent.ts";

/** A refused handle may never arrive. */
const HANDLE_WAIT_MS = 5000;

/** Matches most paths that handles leave out. */
const HIDDEN_FROM_HANDLES = /[:*?"<>|\\]|[. ](\/|$)|(^|\/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)/i;

export const HANDLE_GAP =
  "Here the browser leaves out of a dropped folder the names that Windows would not allow, such " +
  "as 12:00:00. Choose folder finds them.";

export const DROPS_USE_HANDLES = KEEPS_HANDLES && location.protocol === "file:";

/** A file or a folder, whichever way the browser gave it. */
type Item = { name: string } & (
  | { children(): AsyncIterable<Item>; modified: FolderTime }
  | { getFile(): Promise<File> }
);

/** Only Chromium's entries have this. */
type Dated = {
  getMetadata(ok: (found: { modificationTime: Date }) => void, fail: (why: unknown) => void): void;
};

type ItemWithHandle = DataTransferItem & {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
};

function ofHandle(handle: FileSystemHandle): Item {
  const { name } = handle;
  if (handle instanceof FileSystemFileHandle) return { name, getFile: () => handle.getFile() };
  return {
    name,
    modified: () => Promise.reject(new Error("a folder's handle has no time")),
    async *children() {
      for await (const child of (handle as FileSystemDirectoryHandle).values())
        yield ofHandle(child);
    },
  };
}

function ofEntry(entry: FileSystemEntry): Item {
  const { name } = entry;
  if (entry.isFile) {
    const file = entry as FileSystemFileEntry;
    return { name, getFile: () => new Promise((resolve, reject) => file.file(resolve, reject)) };
  }
  return {
    name,
    modified: () =>
      new Promise((ok, fail) =>
        (entry as unknown as Dated).getMetadata((found) => ok(+found.modificationTime), fail),
      ),
    async *children() {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      for (;;) {
        const batch = await new Promise<FileSystemEntry[]>((ok, fail) =>
          reader.readEntries(ok, fail),
        );
        if (batch.length === 0) return;
        yield* batch.map(ofEntry);
      }
    },
  };
}

type Taken = { item: Item; handle: Promise<FileSystemHandle | null | undefined> };

/** Asks for everything at once, since the item is emptied when the drop handler returns. */
async function take(dropped: ItemWithHandle): Promise<Taken[]> {
  const entry = dropped.webkitGetAsEntry();
  const file = dropped.getAsFile();
  // On plain HTTP, as behind a launcher's proxy, Chromium ends the tab that asks for a handle.
  const wantsHandle = isSecureContext && (DROPS_USE_HANDLES || entry?.isDirectory);
  const handle = Promise.resolve(wantsHandle ? dropped.getAsFileSystemHandle?.() : null).catch(
    () => null,
  );
  if (DROPS_USE_HANDLES) {
    const tooLate = new Promise<null>((resolve) => setTimeout(resolve, HANDLE_WAIT_MS, null));
    const granted = await Promise.race([handle, tooLate]);
    if (granted) return [{ item: ofHandle(granted), handle }];
    if (entry?.isDirectory) {
      const why =
        "the browser does not let a page on file:// read this folder when it is dropped. Use Choose folder.";
      throw new ProblemError(makeProblem("failed", entry.name, why));
    }
  } else if (entry) return [{ item: ofEntry(entry), handle }];
  return file ? [{ item: { name: file.name, getFile: async () => file }, handle }] : [];
}

/** Returns the paths of the folders in which it saw nothing. */
async function list(
  item: Item,
  path: string,
  listing: FolderListing,
  notes: ListingNotes,
  signal: AbortSignal,
): Promise<string[]> {
  if ("getFile" in item) {
    listing.add(path, item.getFile);
    return [];
  }
  notes.folderTimes.push(item.modified);
  const listings: Promise<string[]>[] = [];
  try {
    for await (const child of item.children()) {
      if (signal.aborted) break;
      listings.push(
        list(child, path ? `${path}/${child.name}` : child.name, listing, notes, signal),
      );
    }
    if (listings.length === 0 && !signal.aborted) return [path || item.name];
  } catch (error) {
    listing.problems.push(unreadable(path || item.name, error));
  }
  return (await Promise.all(listings)).flat();
}

type Drop = { items: Item[]; id: number; isByHandles: boolean; hiddenPath?: string | undefined };

/** Several items become one folder that holds them. */
async function folderOf(drop: Drop, signal: AbortSignal): Promise<BrowserFolder> {
  const { items, id, isByHandles } = drop;
  const [only] = items.length === 1 ? items.filter((item) => "children" in item) : [];
  const listing = new FolderListing(only?.name ?? LOOSE_FILES, id);
  const notes = newNotes();
  const listings = items.map((item) => list(item, only ? "" : item.name, listing, notes, signal));
  const emptyFolders = (await Promise.all(listings)).flat().sort();
  if (drop.hiddenPath && !listing.paths.includes(drop.hiddenPath)) {
    const why =
      "is left out of a recent folder by the browser, as are other names that Windows would not allow. Drop the folder to see everything.";
    listing.problems.push(makeProblem("hidden_name", drop.hiddenPath, why));
  } else if (DROPS_USE_HANDLES && emptyFolders[0]) {
    // This is the only trace of a folder whose runs are all named by the time of day.
    const problem = makeProblem("looks_empty", emptyFolders[0], `looks empty. ${HANDLE_GAP}`);
    listing.problems.push({ ...problem, count: emptyFolders.length });
  }
  // Only in Chromium does the entry of a loose file give its new bytes.
  if (!KEEPS_HANDLES && items.some((item) => "getFile" in item)) return listing;
  return Object.assign(listing, {
    isByHandles,
    ...(!signal.aborted && { kept: new KeptListing<BrowserFolder>(listing, notes) }),
    relist: (again: AbortSignal) => folderOf(drop, again),
  });
}

let nextDrop = 0;

/** Call this in the drop handler itself. */
export async function folderOfDrop(
  data: DataTransfer,
  signal: AbortSignal,
): Promise<BrowserFolder> {
  const asked = [...data.items].filter((item) => item.kind === "file").map(take);
  const taken = (await Promise.all(asked)).flat();
  const items = taken.map(({ item }) => item);
  const folder = await folderOf({ items, id: nextDrop++, isByHandles: DROPS_USE_HANDLES }, signal);
  const hiddenPath = folder.paths.find((path) => HIDDEN_FROM_HANDLES.test(path));
  for (const { handle: granted } of taken.length === 1 ? taken : []) {
    void granted.then(async (handle) => {
      if (handle && handle instanceof FileSystemDirectoryHandle)
        await rememberFolder({ handle, hiddenPath });
    });
  }
  return folder;
}

type Guarded = { requestPermission(options: { mode: "read" }): Promise<PermissionState> };

/** Call this in a click's handler, since the browser may ask the user. */
export async function folderOfRecent(
  { handle, hiddenPath }: RecentFolder,
  signal: AbortSignal,
): Promise<BrowserFolder> {
  const asked = (handle as unknown as Guarded).requestPermission({ mode: "read" });
  const cancelled = new Promise((resolve) => signal.addEventListener("abort", resolve));
  if ((await Promise.race([asked, cancelled])) !== "granted") {
    const why = "the browser was not allowed to read it again. Allow that, or drop the folder.";
    throw new ProblemError(makeProblem("failed", handle.name, why));
  }
  void rememberFolder({ handle, hiddenPath });
  const drop = { items: [ofHandle(handle)], id: nextDrop++, isByHandles: true, hiddenPath };
  return folderOf(drop, signal);
}
