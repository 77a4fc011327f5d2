import type { Problem } from "#api";
import type { Backend } from "../engine/backend.ts";

/** The first message to a worker is the compiled module; each later one is a call. */
export type ToWorker =
  WebAssembly.Module | { id: number; method: keyof Backend<unknown>; args: unknown[] };

export type FromWorker = { id: number } & (
  | { result: unknown }
  | { problem: Problem }
  | { progress: number }
);
