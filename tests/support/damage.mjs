// Opens folders that are held in memory, in engines whose memory is capped.
import { readFileSync } from "node:fs";
import { Host } from "../../web/engine/host.ts";
import { Pool } from "../../web/engine/pool.ts";
import { problemOf } from "../../web/engine/problem.ts";

const PAGE_BYTES = 65_536;
const MEMORY_SECTION = 5;

/** The real module, but for the most memory that it may grow to. */
export function cappedModule(megabytes) {
  const bytes = readFileSync("build/wasm/core.wasm");
  let at = 8;
  function number() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      value += (bytes[at] & 0x7f) << shift;
      if (bytes[at++] < 0x80) return value;
    }
  }
  for (let size; bytes[at++] !== MEMORY_SECTION; at += size) size = number();
  const [, memories, hasMost] = [number(), number(), number(), number()];
  const place = at;
  if (memories !== 1 || hasMost !== 1 || number() !== 65_536) throw new Error("No cap of 4 GB.");
  const pages = (megabytes << 20) / PAGE_BYTES;
  bytes.set([(pages & 0x7f) | 0x80, (pages >> 7) | 0x80, 0], place);
  return new WebAssembly.Module(bytes);
}

export function bytesOf(content) {
  if (Buffer.isBuffer(content)) return content; // Zeros that are never touched take no memory.
  return Array.isArray(content) ? Buffer.concat(content.flat(4)) : Buffer.from(content);
}

let nextFile = 0;
const contents = new Map();

function openHeld(key) {
  const bytes = contents.get(key);
  return {
    size: bytes.length,
    read: async (offset, size) => new Uint8Array(bytes.subarray(offset, offset + size)),
    async *blocks(offset) {
      yield bytes.subarray(offset);
    },
  };
}

export function cappedPool(megabytes = 128) {
  const compiled = cappedModule(megabytes);
  return new Pool(1, () => Host.start(compiled, async (key) => openHeld(key)));
}

/** Of a training, that of its first log. */
export async function exportOf(whole) {
  const [log] = whole.plan.kind === "run" ? (await whole.ask("training.list", {})).logs : [];
  const unit = log ? whole.at(log) : whole;
  const pieces = [];
  for await (const piece of unit.exportJson(true)) pieces.push(Buffer.from(piece));
  return JSON.parse(Buffer.concat(pieces));
}

/**
 * Reads `files`, from paths to content, and asks each unit what `answerOf` does. Gives the answers
 * by "kind name", every problem, and each problem as "code path".
 */
export async function readFiles(pool, files, answerOf = exportOf) {
  const keys = new Map(Object.keys(files).map((path) => [path, nextFile++]));
  for (const [path, key] of keys) contents.set(key, bytesOf(files[path]));
  const answers = {};
  const problems = [];
  const find = async (path) => {
    const locator = keys.get(path);
    return { locator, size: contents.get(locator).length, modified: 0 };
  };
  const noteFailure = (error, name) => void problems.push(problemOf(error, name));
  const folder = { name: "logs", paths: [...keys.keys()], problems, find };
  const units = await pool.discover(folder).catch(noteFailure);
  for (const found of units ?? []) {
    await pool.run([found], async ({ plan }, open) => {
      const unit = await open();
      try {
        await unit.read();
        answers[`${plan.kind} ${plan.name}`] = await answerOf(unit);
        problems.push(...(await unit.ask("unit.problems", {})));
      } catch (error) {
        noteFailure(error, plan.name);
      }
      await unit.close();
    });
  }
  for (const key of keys.values()) contents.delete(key);
  return { answers, problems, notices: problems.map(({ code, path }) => `${code} ${path}`) };
}

/** The same numbers for the same seed. Returns a function that gives one below its argument. */
export function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

export const renamed = (files, rename) =>
  Object.fromEntries(Object.entries(files).map(([path, bytes]) => [rename(path), bytes]));
