import { execFile } from "node:child_process";
import { load, localPool } from "../../web/node/load.ts";

/** Reads a folder with the real WebAssembly in this process. Gives `{ runs, dumps, problems }`. */
export const openFolder = (path) => load(localPool("build/wasm/core.wasm"), path);

/** Runs the built command line. */
export function tensorloupe(...args) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      ["dist/node/cli.js", ...args],
      { maxBuffer: 2 ** 29 },
      (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
}
