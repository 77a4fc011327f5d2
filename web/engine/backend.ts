import type { Jobs, Problem, Queries, UnitPlan } from "#api";
import type { ArchiveFile, Ending, ListingStep, Source } from "./archive/source.ts";
import type { Wire } from "./wire.ts";

export type JobName = keyof Jobs;
export type JobStep<Name extends JobName> = {
  value: Jobs[Name]["value"];
  /** From 0 to 1, or always 0 if the job cannot tell. */
  progress: number;
  is_done: boolean;
};

/** One step of a job travels as a query. job.ts asks those. */
type Askable = Queries & {
  [Name in JobName]: {
    args: { job: number; step: number; args: Jobs[Name]["args"] };
    reply: JobStep<Name>;
  };
};

export type QueryName = keyof Askable;
export type Reply<Name extends QueryName> = Askable[Name]["reply"];

/** A member that is left out takes its default in C++. One that C++ lacks is refused. */
export type Partly<T> = T extends readonly unknown[] | ArrayBufferView
  ? T
  : T extends object
    ? { [Key in keyof T]?: Partly<T[Key]> | undefined }
    : T;
export type Arguments<Name extends QueryName> = Partly<Askable[Name]["args"]>;

/**
 * One engine, wherever it runs. A `Locator` is whatever finds a file from there: a path under
 * Node, a `File` or its key in a browser. It is a `Blob`, or JSON tells it from all others.
 * A `Source` may also be a file in the archive that a locator finds. Methods reject with a
 * `ProblemError`.
 */
export interface Backend<Locator> {
  ask<Name extends QueryName>(
    name: Name,
    unit: number,
    args: Arguments<Name>,
  ): Promise<Reply<Name>>;

  /** The first `size` bytes of a file, inflated if it is gzipped. */
  head(file: Source<Locator>, size: number): Promise<Uint8Array<ArrayBuffer>>;

  /** A range of a file, with fewer bytes only at its end. */
  bytes(file: Source<Locator>, offset: number, size: number): Promise<Uint8Array<ArrayBuffer>>;

  /** Works on the listing of an archive for a moment. Call it again until it gives the entries. */
  list(archive: ArchiveFile<Locator>, ending: Ending): Promise<ListingStep>;

  /** Returns the id of a new, unread unit. `files` matches `plan.files`. */
  open(plan: UnitPlan, files: Source<Locator>[]): Promise<number>;

  /**
   * Gives a unit a newer plan, whose files begin with the old ones, and fresh locators for all.
   * Returns false, and changes nothing, if bytes that were read are no longer in one of `changed`.
   */
  extend(
    unit: number,
    plan: UnitPlan,
    files: Source<Locator>[],
    changed: number[],
  ): Promise<boolean>;

  /**
   * Reads what is new in the unit's files, and reports on it: one call rather than several, which
   * counts among thousands of units. `query` gives the summary. Queries are answered meanwhile.
   */
  read(unit: number, query: QueryName, onProgress: (bytes: number) => void): Promise<UnitReport>;

  /** A report during a read. It has no problems, since a record that is missing may only be unread. */
  preview(unit: number, query: QueryName): Promise<UnitReport>;

  /** Makes a read of the unit end early. What it has read stays. */
  stop(unit: number): Promise<void>;

  close(unit: number): Promise<void>;
}

/** `lastBytes` tell a file that has grown from another of its name. They may be empty. */
export type ReadExtent = { path: string; size: number; lastBytes: Uint8Array };

/**
 * `summary` is for `replyIn()`: as text it crosses to another thread in a fraction of the time.
 * `extents` say how much of each file `summary` stands for, and leave out those never read.
 */
export type UnitReport = { summary: Wire; extents: ReadExtent[]; problems: Problem[] };

/** A file as it was when it was opened. */
export interface OpenFile {
  readonly size: number;
  /** Its time of last change, if a later read could give the bytes of a newer file. */
  readonly modified?: number;
  /**
   * Returns fewer bytes only at the end of the file. A file that has a `modified` rejects if it is
   * given one that is no longer its own.
   */
  read(offset: number, size: number, modified?: number): Promise<Uint8Array<ArrayBuffer>>;
  /**
   * A faster `read`, if the file has one. It tells `room` how many of the bytes there are, and puts
   * them where that says, without waiting in between. If it then rejects, that memory is unsound.
   */
  fill?(
    offset: number,
    size: number,
    room: (size: number) => Uint8Array,
    modified?: number,
  ): Promise<void>;
  /** Streams the file from an offset. A block is valid until the next is asked for. */
  blocks(offset: number): AsyncIterable<Uint8Array>;
}
