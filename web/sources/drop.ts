// Lists what was dropped. Entries are preferred to handles, because Chromium's handles silently
// leave out every name that Windows would not allow, such as "12:00:00". Only on a file:// page,
// where its entries fail, are handles used.
import { unreadable } from "../engine/problem.ts";
import { type BrowserFolder, FolderListing, LOOSE_FILES } from "./folder.ts";

/** A file or a folder, whichever way the browser gave it. */
type Item = { name: string } & ({ children(): AsyncIterable<Item> } | { getFile(): Promise<File> });

/** `handle` tells whether two drops are the same folder. */
type Dropped = { item: Item; handle: FileSystemHandle | undefined };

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
async function take(dropped: ItemWithHandle): Promise<Dropped[]> {
  const entry = dropped.webkitGetAsEntry();
  const file = dropped.getAsFile();
  const handle =
    (isSecureContext && (await dropped.getAsFileSystemHandle?.().catch(() => null))) || undefined;
  if (handle && (!entry || location.protocol === "file:"))
    return [{ item: ofHandle(handle), handle }];
  if (entry) return [{ item: ofEntry(entry), handle }];
  return file ? [{ item: { name: file.name, getFile: async () => file }, handle }] : [];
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
async function folderOf(all: Dropped[], id: number, signal: AbortSignal): Promise<BrowserFolder> {
  const [only] = all.length === 1 ? all.filter(({ item }) => "children" in item) : [];
  const listing = new FolderListing(only?.item.name ?? LOOSE_FILES, id);
  await Promise.all(all.map(({ item }) => list(item, only ? "" : item.name, listing, signal)));
  // Where there are no handles, a loose file stays as it was when it was dropped.
  if (!all.every(({ item, handle }) => "children" in item || handle)) return listing;
  const relist = (again: AbortSignal) => folderOf(all, id, again);
  return Object.assign(listing, { relist, handle: only?.handle });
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
