import type { ArchiveEntry, ArchiveListing, Packing } from "#api";

/** `key` is the same wherever and whenever the bytes are. An engine keeps its work under it. */
export type ArchiveFile<Locator> = {
  locator: Locator;
  size: number;
  modified: number;
  key: string;
};

/** A file in an archive. Any engine can open it. */
export type Member<Locator> = {
  archive: ArchiveFile<Locator> & { packing: Packing };
  entry: ArchiveEntry;
};

export type Source<Locator> = Locator | Member<Locator>;

export function isMember<Locator>(source: Source<Locator>): source is Member<Locator> {
  return typeof source === "object" && source !== null && "archive" in source && "entry" in source;
}

/** What a file's name says it is. That counts only if its first bytes say nothing. */
export type Ending = "zip" | "tar" | null;

export type Listed = ArchiveListing & { packing: Packing };
export type ListingStep = Listed | { bytesRead: number };
