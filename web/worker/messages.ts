import type { Problem } from "#api";
import type { Backend } from "../engine/backend.ts";

/** The first message to a worker is the compiled module. Then come calls, and files it asked for. */
export type ToWorker =
  | WebAssembly.Module
  | { id: number; method: keyof Backend<unknown>; args: unknown[] }
  | { id: number; file: Blob | Error };

export type FromWorker = { id: number } & (
  | { result: unknown }
  | { problem: Problem }
  | { progress: number }
  | { wantedFile: string }
);
