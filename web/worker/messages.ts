import type { Problem } from "#api";
import type { Backend } from "../engine/backend.ts";

/** A file by its key, or a range of it. */
export type Want = { key: string; range?: [offset: number, size: number] };

/** The file itself; or its size, if it must be asked for by range; or the bytes of a range. */
export type Supplied = Blob | number | Uint8Array<ArrayBuffer>;

export type Call = { id: number; method: keyof Backend<unknown>; args: unknown[] };

/** The first message to a worker is the compiled module. Then come calls, and what it asked for. */
export type ToWorker = WebAssembly.Module | Call[] | { id: number; supplied: Supplied | Error };

export type FromWorker = { id: number } & (
  | { result: unknown }
  | { problem: Problem }
  | { progress: number }
  | Want
);
