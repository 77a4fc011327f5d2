// Lists what was dropped or picked. Handles are preferred: entries fail in Chromium on a file:// page, and
// the files that they give cannot be read once they have grown.
import { unreadable } from "../engine/problem.ts";
import { type BrowserFolder, FolderListing, LOOSE_FILES } from "./folder.ts";

/** A file or a folder, whichever way the browser gave it. */
type Item = { name: string; root?: FileSystemHandle } & (
  | { children(): AsyncIterable<Item> }
  | { getFile(): File | Promise<File>; handle?: FileSystemFileHandle }
);

type ItemWithHandle = DataTransferItem & {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
};

function ofHandle(handle: FileSystemHandle): Item {
  const { name } = handle;
  if (handle instanceof FileSystemFileHandle)
    return { name, getFile: () => handle.getFile(), handle };
  return {
    name,
    root: handle,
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
async function itemOf(dropped: ItemWithHandle): Promise<Item[]> {
  const entry = dropped.webkitGetAsEntry();
  const file = dropped.getAsFile();
  // Outside a secure context Chromium has the method, and ends the page if it is called.
  const handle = isSecureContext && (await dropped.getAsFileSystemHandle?.().catch(() => null));
  if (handle) return [ofHandle(handle)];
  if (entry) return [ofEntry(entry)];
  return file ? [{ name: file.name, getFile: () => file }] : [];
}

async function list(item: Item, path: string, listing: FolderListing, signal: AbortSignal) {
  if ("getFile" in item) return listing.add(path, item.getFile, item.handle);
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
async function folderOfItems(items: Item[], signal: AbortSignal): Promise<BrowserFolder> {
  const [only] = items.length === 1 ? items.filter((item) => "children" in item) : [];
  const listing = new FolderListing(only?.name ?? LOOSE_FILES);
  await Promise.all(items.map((item) => list(item, only ? "" : item.name, listing, signal)));
  // A loose file without a handle stays as it was when it was dropped.
  if (!items.every((item) => "children" in item || item.handle)) return listing;
  const relist = (again: AbortSignal) => folderOfItems(items, again);
  return Object.assign(listing, { relist, handle: only?.root });
}

export function folderOfHandle(
  handle: FileSystemHandle,
  signal: AbortSignal,
): Promise<BrowserFolder> {
  return folderOfItems([ofHandle(handle)], signal);
}

/** Call this in the drop handler itself. */
export async function folderOfDrop(
  data: DataTransfer,
  signal: AbortSignal,
): Promise<BrowserFolder> {
  const asked = [...data.items].filter((item) => item.kind === "file").map(itemOf);
  return folderOfItems((await Promise.all(asked)).flat(), signal);
}
