// Running programs, and the places and messages that every set-up step shares.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), "..", "..");

/** Holds what is slow to get and the same for every clone. */
export const CACHE =
  process.env.TENSORLOUPE_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tensorloupe");

/** A failure whose message is all that the user needs to see. */
export class SetupError extends Error {}

const NEEDS_WSL =
  "Building Tensorloupe needs Linux or macOS. On Windows, run `wsl --install` once, and then clone " +
  "and run this within WSL. The single file, the npm package and the wheel of a release need no build.";

/** @typedef {import("node:child_process").SpawnSyncOptions} Options */

/** @param {string} message */
export function announce(message) {
  console.error(`==> ${message}`);
}

/**
 * @param {string[]} names
 * @param {string} [path] Folders to search, as in PATH.
 * @returns {string | undefined} The full path of the first of the programs that exists.
 */
export function findProgram(names, path = process.env.PATH ?? "") {
  const candidates = names.flatMap((name) => path.split(delimiter).map((dir) => join(dir, name)));
  return candidates.find((candidate) => {
    try {
      accessSync(candidate, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/**
 * Runs a program with its output shown, and says whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function attempt(program, args, options = {}) {
  return spawnSync(program, args, { cwd: ROOT, stdio: "inherit", ...options }).status === 0;
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function run(program, args, options = {}) {
  if (!attempt(program, args, options)) {
    throw new SetupError(`This command failed: ${[program, ...args].join(" ").slice(0, 300)}`);
  }
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 * @returns {string} What the program printed, or "" if it failed.
 */
export function output(program, args, options = {}) {
  const result = spawnSync(program, args, { cwd: ROOT, maxBuffer: 2 ** 28, ...options });
  return result.status === 0 ? result.stdout.toString() : "";
}

/**
 * Fills a folder of the cache once. An interrupted or failed attempt leaves nothing that counts.
 * @param {string} name
 * @param {(folder: string) => boolean} fill Creates the folder and says whether it is complete.
 * @returns {string | undefined} The folder.
 */
export function cached(name, fill) {
  const folder = join(CACHE, name);
  const marker = join(folder, ".complete");
  if (existsSync(marker)) return folder;
  mkdirSync(CACHE, { recursive: true });
  rmSync(folder, { recursive: true, force: true });
  if (!fill(folder)) return undefined;
  writeFileSync(marker, "");
  return folder;
}

/**
 * Runs a script's body, and turns a SetupError into its message and exit status 1.
 * @param {() => void | Promise<void>} body
 */
export async function main(body) {
  try {
    if (process.platform === "win32") throw new SetupError(NEEDS_WSL);
    await body();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(`\n${error.message}`);
    process.exit(1);
  }
}
