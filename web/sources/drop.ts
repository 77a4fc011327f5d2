// Lists what was dropped. Entries are preferred to handles: Chromium's handles silently leave out
// every name that Windows would not allow, such as "12:00:00", and are never granted for some
// folders, such as those under ~/.cache. They serve only on a file:// page, where its entries fail.
import { unreadable } from "../engine/problem.ts";
import { type BrowserFolder, FolderListing, LOOSE_FILES } from "./folder.ts";

/** A file or a folder, whichever way the browser gave it. */
type Item = { name: string } & ({ children(): AsyncIterable<Item> } | { getFile(): Promise<File> });

type ItemWithHandle = DataTransferItem & {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
};

function ofHandle(handle: FileSystemHandle): Item {
  const { name } = handle;
  if (handle instanceof FileSystemFileHandle) return { name, getFile: () => handle.getFile() };
  return {
    name,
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

/** Asks for everything at once, since the item is emptied when the drop handler returns. */
async function take(dropped: ItemWithHandle): Promise<Item[]> {
  const entry = dropped.webkitGetAsEntry();
  const file = dropped.getAsFile();
  const handle =
    location.protocol === "file:" && (await dropped.getAsFileSystemHandle?.().catch(() => null));
  if (handle) return [ofHandle(handle)];
  if (entry) return [ofEntry(entry)];
  return file ? [{ name: file.name, getFile: async () => file }] : [];
}

async function list(item: Item, path: string, listing: FolderListing, signal: AbortSignal) {
  if ("getFile" in item) return listing.add(path, item.getFile);
  const listings: Promise<void>[] = [];
  try {
    for await (const child of item.children()) {
      if (signal.aborted) break;
      listings.push(list(child, path ? `${path}/${child.name}` : child.name, listing, signal));
    }
  } catch (error) {
    listing.problems.push(unreadable(path || item.name, error));
  }
  await Promise.all(listings);
}

/** Several items become one folder that holds them. */
async function folderOf(items: Item[], id: number, signal: AbortSignal): Promise<BrowserFolder> {
  const [only] = items.length === 1 ? items.filter((item) => "children" in item) : [];
  const listing = new FolderListing(only?.name ?? LOOSE_FILES, id);
  await Promise.all(items.map((item) => list(item, only ? "" : item.name, listing, signal)));
  // Only in Chromium does the entry of a loose file give its new bytes.
  const isChromium = "getAsFileSystemHandle" in DataTransferItem.prototype;
  if (!isChromium && items.some((item) => "getFile" in item)) return listing;
  return Object.assign(listing, { relist: (again: AbortSignal) => folderOf(items, id, again) });
}

let nextDrop = 0;

/** Call this in the drop handler itself. */
export async function folderOfDrop(
  data: DataTransfer,
  signal: AbortSignal,
): Promise<BrowserFolder> {
  const asked = [...data.items].filter((item) => item.kind === "file").map(take);
  return folderOf((await Promise.all(asked)).flat(), nextDrop++, signal);
}
