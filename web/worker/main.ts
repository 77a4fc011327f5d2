// A worker: one engine, and the files of its units.
import { Host } from "../engine/host.ts";
import { problemOf } from "../engine/problem.ts";
import { type BrowserFile, openBlob } from "../sources/browser-file.ts";
import type { FromWorker, ToWorker } from "./messages.ts";

const post = (message: FromWorker) => postMessage(message);

let started: Promise<Host<BrowserFile>> | undefined;

const awaitedFiles = new Map<number, (file: Blob | Error) => void>();
let nextFileId = 0;

async function openFile(file: BrowserFile) {
  if (file instanceof Blob) return openBlob(file);
  const id = nextFileId++;
  const fresh = await new Promise<Blob | Error>((resolve) => {
    awaitedFiles.set(id, resolve);
    post({ id, wantedFile: file });
  });
  awaitedFiles.delete(id);
  if (fresh instanceof Blob) return openBlob(fresh);
  throw fresh;
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if (data instanceof WebAssembly.Module) {
    started = Host.start(data, openFile);
    return;
  }
  if ("file" in data) return awaitedFiles.get(data.id)?.(data.file);
  const { id, method, args } = data;
  try {
    const host = await started;
    if (!host) throw new Error("The engine was asked before it was started.");
    const onProgress = (progress: number) => post({ id, progress });
    post({ id, result: await Reflect.apply(host[method], host, [...args, onProgress]) });
  } catch (error) {
    post({ id, problem: problemOf(error) });
  }
});
