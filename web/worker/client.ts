import type { Backend } from "../engine/backend.ts";
import { makeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import { remoteBackend } from "../engine/remote.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { engineBytes } from "../sources/carried.ts";
import { openKey } from "../sources/folder.ts";
import EngineWorker from "./main.ts?worker";
import type { FromWorker, Supplied, ToWorker, Want } from "./messages.ts";

type Waiter = {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onProgress: ((bytes: number) => void) | undefined;
};

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles once for all workers, and not by streaming, which fails on a wrong MIME type. */
async function compile(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await engineBytes());
}

async function meet({ wantedFile, range }: Want): Promise<Supplied> {
  const file = await openKey(wantedFile);
  if (!(file instanceof Blob)) return range ? file.read(...range) : file.size;
  if (!range) return file;
  return new Uint8Array(await file.slice(range[0], range[0] + range[1]).arrayBuffer());
}

/** Starts a worker. If it dies, its calls reject and the other workers go on. */
export async function startWorker(): Promise<Backend<BrowserFile>> {
  const worker = new EngineWorker();
  const waiters = new Map<number, Waiter>();
  let nextId = 0;
  let death: ProblemError | undefined;

  async function supply(id: number, want: Want) {
    const file = await meet(want).catch((error) => new Error(messageOf(error)));
    worker.postMessage(
      { id, file } satisfies ToWorker,
      file instanceof Uint8Array ? [file.buffer] : [],
    );
  }

  worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
    if ("wantedFile" in data) return void supply(data.id, data);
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
