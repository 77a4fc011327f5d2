// The entry of a worker thread: one engine.
import { parentPort, workerData } from "node:worker_threads";
import { Host } from "../../engine/host.ts";
import { problemOf } from "../../engine/problem.ts";
import { openDiskFile } from "../disk.ts";
import type { LogFile } from "./log-folder.ts";
import type { FromThread, ToThread } from "./threads.ts";

const post = (message: FromThread) => parentPort?.postMessage(message);

const host = await Host.start(workerData, async ({ path, size }: LogFile) => {
  const file = await openDiskFile(Buffer.from(path)); // A Buffer arrives as a plain array.
  return { ...file, size: Math.min(file.size, size) };
});

parentPort?.on("message", async ({ id, method, args }: ToThread) => {
  try {
    const onProgress = (progress: number) => post({ id, progress });
    post({ id, result: await Reflect.apply(host[method], host, [...args, onProgress]) });
  } catch (error) {
    post({ id, problem: problemOf(error) });
  }
});
