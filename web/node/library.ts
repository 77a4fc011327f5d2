// The package's entry under Node. docs/library.md describes it.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Host } from "../engine/host.ts";
import { Pool } from "../engine/pool.ts";
import { openLogs } from "../library/logs.ts";
import type { CheckpointDescription, Logs, OpenOptions } from "../library/public/index.ts";
import { writeThrough } from "../library/write.ts";
import { diskFolder, openDiskFile } from "./disk.ts";
import { writeBundle } from "./new-files.ts";

export * from "../library/public/index.ts";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The build puts the module beside the bundle. */
function compile(): Promise<WebAssembly.Module> {
  compiled ??= readFile(new URL(/* @vite-ignore */ "./core.wasm", import.meta.url)).then((bytes) =>
    WebAssembly.compile(bytes),
  );
  return compiled;
}

/** Reads a folder at every depth, an archive, one file, or the checkpoint of a prefix. */
export async function open(path: string, options: OpenOptions = {}): Promise<Logs> {
  const pool = new Pool(1, async () => Host.start(await compile(), openDiskFile));
  const absolute = resolve(path); // The process may change its folder before a reload.
  return openLogs({ pool, list: () => diskFolder(pool, absolute) }, options);
}

/** Writes PREFIX.index and PREFIX.data-00000-of-00001. It replaces no file, and writes both or none. */
export async function writeCheckpoint(
  prefix: string,
  description: CheckpointDescription,
): Promise<void> {
  return writeThrough(await compile(), description, (files) => writeBundle(prefix, files));
}
