import type { Backend } from "../engine/backend.ts";
import { messageOf, ProblemError } from "../engine/problem.ts";
import { remoteBackend } from "../engine/remote.ts";
import { reviving, type Started } from "../engine/reviving.ts";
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

async function start(onDeath: (cause: string) => void): Promise<Started<BrowserFile>> {
  const worker = new EngineWorker();
  const waiters = new Map<number, Waiter>();
  let nextId = 0;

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
  worker.addEventListener("error", (event) => {
    event.preventDefault(); // It becomes a notice.
    onDeath(event.message ?? ""); // A script that cannot be loaded gives a plain event.
  });
  worker.addEventListener("messageerror", () => onDeath("its reply did not fit in memory"));

  compiled ??= compile();
  worker.postMessage(await compiled);
  const backend = remoteBackend<BrowserFile>(
    (method, args, onProgress) =>
      new Promise((resolve, reject) => {
        const id = nextId++;
        waiters.set(id, { resolve, reject, onProgress });
        worker.postMessage({ id, method, args } satisfies ToWorker);
      }),
  );
  return { backend, end: () => worker.terminate() };
}

/** Starts a worker, and another whenever that has died. */
export const startWorker = (): Promise<Backend<BrowserFile>> => reviving(start);
