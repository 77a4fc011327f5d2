// A worker: one engine, and the files of its units.
import { Host } from "../engine/host.ts";
import { diedOf, messageOf, ProblemError, problemOf } from "../engine/problem.ts";
import { type BrowserFile, openBlob } from "../sources/browser-file.ts";
import { openRanged } from "../sources/ranged-file.ts";
import type { Call, FromWorker, Supplied, ToWorker, Want } from "./messages.ts";

const post = (message: FromWorker) => postMessage(message);

let started: Promise<Host<BrowserFile>> | undefined;

const awaited = new Map<number, (supplied: Supplied | Error) => void>();
let nextWantId = 0;

async function askPage<Answer extends Supplied>(want: Want): Promise<Answer> {
  const id = nextWantId++;
  const answer = await new Promise<Supplied | Error>((resolve) => {
    awaited.set(id, resolve);
    post({ id, ...want });
  });
  awaited.delete(id);
  if (answer instanceof Error) throw answer;
  return answer as Answer;
}

async function openFile(file: BrowserFile) {
  if (file instanceof Blob) return openBlob(file);
  const fresh = await askPage<Blob | number>({ key: file });
  if (fresh instanceof Blob) return openBlob(fresh);
  return openRanged({
    size: fresh,
    read: (...range) => askPage({ key: file, range }),
  });
}

async function answer({ id, method, args }: Call): Promise<void> {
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
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if (data instanceof WebAssembly.Module) {
    started = Host.start(data, openFile);
    started.catch(() => {}); // The first call hears of it.
  } else if (Array.isArray(data)) data.forEach(answer);
  else awaited.get(data.id)?.(data.supplied);
});

postMessage("started");
