// The benchmarks' inputs, which are generated once for each version of their generator.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { join } from "node:path";

export function generated(data, program, generator, argumentsFor) {
  const script = join(import.meta.dirname, generator);
  const hash = createHash("sha256").update(readFileSync(script)).update(argumentsFor("").join(" "));
  const folder = join(data, hash.digest("hex").slice(0, 12));
  if (existsSync(folder)) return folder;
  console.error(`Generating input with ${generator} ${argumentsFor("DIR").join(" ")}`);
  const unfinished = `${folder}.unfinished`;
  rmSync(unfinished, { recursive: true, force: true });
  mkdirSync(unfinished, { recursive: true });
  execFileSync(program, [script, ...argumentsFor(unfinished)], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  renameSync(unfinished, folder);
  return folder;
}

/** Reads a folder's files, so that whoever is timed first does not wait for the disk. */
export function inCache(folder) {
  for (const path of readdirSync(folder, { recursive: true }).map((name) => join(folder, name))) {
    if (statSync(path).isFile()) readFileSync(path);
  }
  return folder;
}

export function eventsFolder(data, options) {
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  return generated(data, process.execPath, "make-events.mjs", (out) => ["--out", out, ...flags]);
}

export const shapeFolder = (data, shape, count) =>
  generated(data, process.execPath, "make-shape.mjs", (out) => [out, shape, String(count)]);

export const dumpFolder = (data) =>
  generated(data, process.env.TENSORFLOW_PYTHON, "make_dump.py", (out) => [out]);

export const MILLION_TRACES = /Traces 1,0\d\d,\d{3}|Traces 9\d\d,\d{3}/;

export const tenfoldDump = (data, dump) =>
  generated(data, process.execPath, "repeat-dump.mjs", (out) => [dump, out, "10"]);
