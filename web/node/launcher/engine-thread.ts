// The entry of a worker thread: one engine.
import { parentPort, workerData } from "node:worker_threads";
import { Host } from "../../engine/host.ts";
import { Rpc } from "../../engine/rpc.ts";
import { openDiskFile } from "../disk.ts";
import type { LogFile } from "./log-folder.ts";

const host = await Host.start(workerData, async ({ path, size }: LogFile) => {
  const file = await openDiskFile(Buffer.from(path)); // A Buffer arrives as a plain array.
  return { ...file, size: Math.min(file.size, size) };
});

const rpc = new Rpc((message) => parentPort?.postMessage(message), { serves: host });
parentPort?.on("message", (message) => rpc.receive(message));
