import wasmAddress from "#core.wasm?url";
import type { Backend } from "../engine/backend.ts";
import { makeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import { remoteBackend } from "../engine/remote.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { fetchFile } from "../sources/folder.ts";
import EngineWorker from "./main.ts?worker";
import type { FromWorker, ToWorker } from "./messages.ts";

type Waiter = {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onProgress: ((bytes: number) => void) | undefined;
};

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles once for all workers, and not by streaming, which fails on a wrong MIME type. */
async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(wasmAddress);
  if (!response.ok) throw new Error(`the server answered ${response.status} for the page's engine`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Starts a worker. If it dies, its calls reject and the other workers go on. */
export async function startWorker(): Promise<Backend<BrowserFile>> {
  const worker = new EngineWorker();
  const waiters = new Map<number, Waiter>();
  let nextId = 0;
  let death: ProblemError | undefined;

  async function supply(id: number, key: string) {
    const file = await fetchFile(key).catch((error) => new Error(messageOf(error)));
    worker.postMessage({ id, file } satisfies ToWorker);
  }

  worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
    if ("wantedFile" in data) return void supply(data.id, data.wantedFile);
    const waiter = waiters.get(data.id);
    if ("progress" in data) return waiter?.onProgress?.(data.progress);
    waiters.delete(data.id);
    if ("problem" in data) return waiter?.reject(new ProblemError(data.problem));
    waiter?.resolve(data.result);
  });
  worker.addEventListener("error", ({ message }) => {
    const text = `the worker that read this stopped (${message || "no reason given"}). Reload the page.`;
    death = new ProblemError(makeProblem("worker_died", "", text));
    for (const waiter of waiters.values()) waiter.reject(death);
    waiters.clear();
  });

  compiled ??= compile();
  worker.postMessage(await compiled);
  return remoteBackend(
    (method, args, onProgress) =>
      new Promise((resolve, reject) => {
        if (death) return reject(death);
        const id = nextId++;
        waiters.set(id, { resolve, reject, onProgress });
        worker.postMessage({ id, method, args } satisfies ToWorker);
      }),
  );
}
