import type { Backend } from "../engine/backend.ts";
import { messageOf, ProblemError } from "../engine/problem.ts";
import { remoteBackend } from "../engine/remote.ts";
import { reviving, type Started } from "../engine/reviving.ts";
import { untilStarted } from "../sources/app-parts.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { engineBytes } from "../sources/carried.ts";
import { openKey } from "../sources/folder.ts";
import EngineWorker from "./main.ts?worker";
import type { Call, FromWorker, Supplied, ToWorker, Want } from "./messages.ts";

type Waiter = {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onProgress: ((bytes: number) => void) | undefined;
};

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles once for all workers, and not by streaming, which fails on a wrong MIME type. */
function compile(): Promise<WebAssembly.Module> {
  compiled ??= engineBytes()
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((error) => {
      compiled = undefined;
      throw error;
    });
  return compiled;
}

async function meet({ key, range }: Want): Promise<Supplied> {
  const file = await openKey(key);
  if (!(file instanceof Blob)) return range ? file.read(...range) : file.size;
  if (!range) return file;
  return new Uint8Array(await file.slice(range[0], range[0] + range[1]).arrayBuffer());
}

async function start(onDeath: (cause: string) => void): Promise<Started<BrowserFile>> {
  const worker = new EngineWorker();
  const [module] = await Promise.all([compile(), untilStarted(worker)]).catch((error) => {
    worker.terminate();
    throw error;
  });
  const waiters = new Map<number, Waiter>();
  let nextId = 0;

  // Calls that are made together go together: a worker that is reading takes one message a turn.
  const unsent: Call[] = [];
  function send() {
    const calls = unsent.splice(0);
    try {
      worker.postMessage(calls satisfies ToWorker);
    } catch (error) {
      for (const { id } of calls) waiters.get(id)?.reject(new Error(messageOf(error)));
    }
  }

  async function supply(id: number, want: Want) {
    const supplied = await meet(want).catch((error) => new Error(messageOf(error)));
    worker.postMessage(
      { id, supplied } satisfies ToWorker,
      supplied instanceof Uint8Array ? [supplied.buffer] : [],
    );
  }

  worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
    if ("key" in data) return void supply(data.id, data);
    const waiter = waiters.get(data.id);
    if ("progress" in data) return waiter?.onProgress?.(data.progress);
    waiters.delete(data.id);
    if ("problem" in data) return waiter?.reject(new ProblemError(data.problem));
    waiter?.resolve(data.result);
  });
  worker.addEventListener("error", (event) => {
    event.preventDefault(); // It becomes a notice.
    onDeath(event.message);
  });
  worker.addEventListener("messageerror", () => onDeath("its reply did not fit in memory"));

  worker.postMessage(module);
  const backend = remoteBackend<BrowserFile>(
    (method, args, onProgress) =>
      new Promise((resolve, reject) => {
        const id = nextId++;
        waiters.set(id, { resolve, reject, onProgress });
        if (unsent.push({ id, method, args }) === 1) queueMicrotask(send);
      }),
  );
  return { backend, end: () => worker.terminate() };
}

/** Starts a worker, and another whenever that has died. */
export const startWorker = (): Promise<Backend<BrowserFile>> => reviving(start);
