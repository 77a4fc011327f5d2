// Engines in worker threads, so that the server answers while they read.
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Backend } from "../../engine/backend.ts";
import { Pool } from "../../engine/pool.ts";
import { messageOf } from "../../engine/problem.ts";
import { Rpc } from "../../engine/rpc.ts";
import { compileCore, WASM_FILE } from "../core.ts";
import type { LogFile } from "./log-folder.ts";

export async function threadPool(size: number): Promise<Pool<LogFile>> {
  const workerData = await compileCore();
  return new Pool(size, async (onDeath, dead) => {
    const thread = new Worker(join(dirname(WASM_FILE), "engine-thread.js"), { workerData });
    const rpc = new Rpc<Backend<LogFile>>((message) => thread.postMessage(message));
    thread.on("message", (message) => rpc.receive(message));
    thread.on("error", (error) => onDeath(messageOf(error)));
    thread.on("exit", (status) => onDeath(`exit status ${status}`));
    dead.addEventListener("abort", () => void thread.terminate());
    return rpc.remote;
  });
}
