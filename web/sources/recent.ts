// The folders that were dropped lately, where the browser gives handles that can be stored.
import { signal } from "@preact/signals";

const DATABASE = "tensorloupe.recent";
const VERSION = 1;
const STORE = "folders";
const MOST_KEPT = 6;

export type RecentFolder = {
  /** In milliseconds since 1970. It is also the key. */
  opened: number;
  handle: FileSystemDirectoryHandle;
  /** A path in it that a handle will not list, if the drop saw one. */
  hiddenPath: string | undefined;
};

/** The latest first. */
export const recentFolders = signal<readonly RecentFolder[]>([]);

export const KEEPS_HANDLES = "getAsFileSystemHandle" in DataTransferItem.prototype;

function outcomeOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Makes a change, and reads the list anew. Where storage is switched off the list stays empty. */
export async function syncRecentFolders(change?: (store: IDBObjectStore) => void): Promise<void> {
  if (!KEEPS_HANDLES) return;
  try {
    const opening = indexedDB.open(DATABASE, VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "opened" });
    const database = await outcomeOf(opening);
    const store = database.transaction(STORE, "readwrite").objectStore(STORE);
    change?.(store);
    const listing = outcomeOf<RecentFolder[]>(store.getAll());
    database.close();
    recentFolders.value = (await listing).reverse();
  } catch {
    recentFolders.value = [];
  }
}

export async function rememberFolder(folder: Omit<RecentFolder, "opened">): Promise<void> {
  await syncRecentFolders();
  const known = recentFolders.peek();
  const areSame = await Promise.all(
    known.map(({ handle }) => handle.isSameEntry(folder.handle).catch(() => false)),
  );
  const kept = known.filter((_, i) => !areSame[i]).slice(0, MOST_KEPT - 1);
  await syncRecentFolders((store) => {
    for (const old of known) if (!kept.includes(old)) store.delete(old.opened);
    store.put({ ...folder, opened: Date.now() } satisfies RecentFolder);
  });
}

export function forgetFolder({ opened }: RecentFolder): Promise<void> {
  return syncRecentFolders((store) => store.delete(opened));
}
