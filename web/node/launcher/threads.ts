// Engines in worker threads, so that the server answers while they read.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Problem } from "#api";
import { Pool } from "../../engine/pool.ts";
import { messageOf, ProblemError } from "../../engine/problem.ts";
import { type Method, type OnProgress, remoteBackend } from "../../engine/remote.ts";
import { reviving, type Started } from "../../engine/reviving.ts";
import { WASM_FILE } from "../with-units.ts";
import type { LogFile } from "./log-folder.ts";

export type ToThread = { id: number; method: Method; args: unknown[] };
export type FromThread = { id: number } & (
  | { result: unknown }
  | { problem: Problem }
  | { progress: number }
);

type Waiter = {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onProgress: OnProgress | undefined;
};

function startThread(
  compiled: WebAssembly.Module,
  onDeath: (cause: string) => void,
): Started<LogFile> {
  const thread = new Worker(join(dirname(WASM_FILE), "engine-thread.js"), { workerData: compiled });
  const waiters = new Map<number, Waiter>();
  let nextId = 0;

  thread.on("message", (message: FromThread) => {
    const waiter = waiters.get(message.id);
    if ("progress" in message) return waiter?.onProgress?.(message.progress);
    waiters.delete(message.id);
    if ("problem" in message) return waiter?.reject(new ProblemError(message.problem));
    waiter?.resolve(message.result);
  });
  thread.on("error", (error) => onDeath(messageOf(error)));
  thread.on("exit", (status) => onDeath(`exit status ${status}`));

  const backend = remoteBackend<LogFile>(
    (method, args, onProgress) =>
      new Promise((resolve, reject) => {
        const id = nextId++;
        thread.postMessage({ id, method, args } satisfies ToThread);
        waiters.set(id, { resolve, reject, onProgress });
      }),
  );
  return { backend, end: () => void thread.terminate() };
}

export async function threadPool(size: number): Promise<Pool<LogFile>> {
  const compiled = await WebAssembly.compile(await readFile(WASM_FILE));
  return new Pool(size, () => reviving(async (onDeath) => startThread(compiled, onDeath)));
}
