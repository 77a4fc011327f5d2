// A worker: one engine, and the files of its units.
import { Host } from "../engine/host.ts";
import { diedOf, messageOf, ProblemError, problemOf } from "../engine/problem.ts";
import { type BrowserFile, openBlob } from "../sources/browser-file.ts";
import { openRanged } from "../sources/ranged-file.ts";
import type { FromWorker, Supplied, ToWorker, Want } from "./messages.ts";

const post = (message: FromWorker) => postMessage(message);

let started: Promise<Host<BrowserFile>> | undefined;

const awaitedFiles = new Map<number, (file: Supplied | Error) => void>();
let nextFileId = 0;

async function askPage<Answer extends Supplied>(want: Want): Promise<Answer> {
  const id = nextFileId++;
  const answer = await new Promise<Supplied | Error>((resolve) => {
    awaitedFiles.set(id, resolve);
    post({ id, ...want });
  });
  awaitedFiles.delete(id);
  if (answer instanceof Error) throw answer;
  return answer as Answer;
}

async function openFile(file: BrowserFile) {
  if (file instanceof Blob) return openBlob(file);
  const fresh = await askPage<Blob | number>({ wantedFile: file });
  if (fresh instanceof Blob) return openBlob(fresh);
  return openRanged({ size: fresh, read: (...range) => askPage({ wantedFile: file, range }) });
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if (data instanceof WebAssembly.Module) {
    started = Host.start(data, openFile);
    started.catch(() => {}); // The first call hears of it.
    return;
  }
  if ("file" in data) return awaitedFiles.get(data.id)?.(data.file);
  const { id, method, args } = data;
  try {
    const host = await started?.catch((error) => {
      throw new ProblemError(diedOf(messageOf(error)));
    });
    if (!host) throw new Error("The engine was asked before it was started.");
    const onProgress = (progress: number) => post({ id, progress });
    post({ id, result: await Reflect.apply(host[method], host, [...args, onProgress]) });
  } catch (error) {
    post({ id, problem: problemOf(error) });
  }
});
