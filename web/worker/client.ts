// The page's side of an engine in a worker.
import type { Backend } from "../engine/backend.ts";
import { Rpc } from "../engine/rpc.ts";
import type { StartEngine } from "../engine/supervisor.ts";
import { untilStarted } from "../sources/app-parts.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { engineBytes } from "../sources/carried.ts";
import { openKey } from "../sources/folder.ts";
import EngineWorker from "./main.ts?worker";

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

/** How a worker gets the files that it knows by a key, which only the page can open. */
const pageFiles = {
  /** The file as it is now, or its size if it must be read by range. */
  async open(key: string): Promise<Blob | number> {
    const file = await openKey(key);
    return file instanceof Blob ? file : file.size;
  },
  async read(key: string, offset: number, size: number): Promise<Uint8Array<ArrayBuffer>> {
    const file = await openKey(key);
    if (!(file instanceof Blob)) return file.read(offset, size);
    return new Uint8Array(await file.slice(offset, offset + size).arrayBuffer());
  },
};
export type PageFiles = typeof pageFiles;

export const startWorker: StartEngine<BrowserFile> = async (onDeath, dead) => {
  const worker = new EngineWorker();
  const [module] = await Promise.all([compile(), untilStarted(worker)]).catch((error) => {
    worker.terminate();
    throw error;
  });
  const rpc = new Rpc<Backend<BrowserFile>>(
    (message, transfer) => worker.postMessage(message, transfer),
    { serves: pageFiles, transfersBytes: true },
  );
  worker.addEventListener("message", ({ data }) => rpc.receive(data));
  worker.addEventListener("error", (event) => {
    event.preventDefault(); // It becomes a notice.
    onDeath(event.message);
  });
  worker.addEventListener("messageerror", () => onDeath("its reply did not fit in memory"));
  dead.addEventListener("abort", () => worker.terminate());
  worker.postMessage(module);
  return rpc.remote;
};
