// A worker: one engine, and the files of its units.
import { Host } from "../engine/host.ts";
import { problemOf } from "../engine/problem.ts";
import { type BrowserFile, openBrowserFile } from "../sources/browser-file.ts";
import type { FromWorker, ToWorker } from "./messages.ts";

const post = (message: FromWorker) => postMessage(message);

let started: Promise<Host<BrowserFile>> | undefined;

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if (data instanceof WebAssembly.Module) {
    started = Host.start(data, openBrowserFile);
    return;
  }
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
