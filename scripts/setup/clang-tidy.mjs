// clang-tidy is slow, so files are checked in batches, and a pass is remembered by the hash of all that the
// file includes, and of the tool and its settings.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { NATIVE_BUILD } from "./compile.mjs";
import { CACHE, output, ROOT, SetupError } from "./shell.mjs";
import { batchesOf, placeOf, textOf } from "./source-batches.mjs";

const execute = promisify(execFile);
const PASSES = join(CACHE, "clang-tidy-passes");

/** @typedef {{ file: string, command: string }} Source */

/**
 * These leave out the bindings: clang-tidy 14 cannot parse Emscripten's headers.
 * @returns {Source[]}
 */
function nativeSources() {
  /** @type {Source[]} */
  const commands = JSON.parse(readFileSync(join(NATIVE_BUILD, "compile_commands.json"), "utf8"));
  return commands.filter(({ file }) =>
    ["wasm", "tests"].some((top) => file.startsWith(join(ROOT, top))),
  );
}

/** @type {(source: Source, settings: string) => Promise<string>} */
async function hashOf({ command }, settings) {
  const listIncludes = `${command.replace(/ -o \S+ -c /, " ")} -M`;
  const { stdout } = await execute("sh", ["-c", listIncludes], { cwd: NATIVE_BUILD });
  const hash = createHash("sha256").update(settings).update(command.replaceAll(ROOT, ""));
  for (const path of stdout
    .replaceAll("\\\n", " ")
    .trim()
    .split(/(?<!\\)\s+/)
    .slice(1)) {
    hash.update(readFileSync(path.replaceAll("\\ ", " ")));
  }
  return hash.digest("hex");
}

/**
 * @template T
 * @param {T[]} queue `work` may add to it.
 * @param {(item: T) => Promise<void>} work
 */
async function onEveryCore(queue, work) {
  async function drain() {
    for (let item = queue.shift(); item !== undefined; item = queue.shift()) await work(item);
  }
  await Promise.all(Array.from({ length: availableParallelism() }, drain));
}

let nextBatch = 0;

/**
 * @param {string} clangTidy
 * @param {import("./source-batches.mjs").Part[]} batch
 * @param {Source} model Has the flags of the whole batch.
 * @returns {Promise<string>} The faults, or "".
 */
async function check(clangTidy, batch, { file, command }) {
  const folder = join(NATIVE_BUILD, "clang-tidy", String(nextBatch++));
  const joined = join(folder, "batch.cc");
  mkdirSync(folder, { recursive: true });
  writeFileSync(joined, textOf(batch));
  const compiled = command.replace(
    / -c .*/,
    ` -iquote ${JSON.stringify(dirname(file))} -c ${JSON.stringify(joined)}`,
  );
  writeFileSync(
    join(folder, "compile_commands.json"),
    JSON.stringify([{ directory: NATIVE_BUILD, file: joined, command: compiled }]),
  );
  try {
    await execute(clangTidy, ["--quiet", "-p", folder, joined], { maxBuffer: 2 ** 28 });
    return "";
  } catch (error) {
    const report = /** @type {{ stdout?: string }} */ (error).stdout || String(error);
    return report.replace(/^.*batch\.cc:(\d+)/gm, (_, line) => placeOf(batch, Number(line)));
  }
}

/** @param {string} clangTidy */
export async function runClangTidy(clangTidy) {
  const settings =
    output(clangTidy, ["--version"]) + readFileSync(join(ROOT, ".clang-tidy"), "utf8");
  const sources = nativeSources();
  if (!sources[0]) throw new SetupError("The native build lists no file for clang-tidy.");
  mkdirSync(PASSES, { recursive: true });

  /** @type {Map<string, Source & { pass: string }>} */
  const due = new Map();
  await onEveryCore(sources, async (source) => {
    const pass = join(PASSES, await hashOf(source, settings));
    if (!existsSync(pass)) due.set(source.file, { ...source, pass });
  });
  /** @type {Map<string, string[]>} */
  const byFlags = new Map();
  for (const { file, command } of [...due.values()].sort((a, b) => a.file.localeCompare(b.file))) {
    const flags = command.replace(/ -o .*/, "");
    byFlags.set(flags, [...(byFlags.get(flags) ?? []), file]);
  }

  const batches = [...byFlags.values()].flatMap(batchesOf);
  let hasFaults = false;
  await onEveryCore(batches, async (batch) => {
    const members = batch.flatMap(({ file }) => due.get(file) ?? []);
    if (!members[0]) return;
    console.error(`clang-tidy ${members.map(({ file }) => relative(ROOT, file)).join(" ")}`);
    const faults = await check(clangTidy, batch, members[0]);
    if (batch.length > 1 && /clang-diagnostic-error|redundant-declaration/.test(faults)) {
      const half = Math.ceil(batch.length / 2);
      batches.push(batch.slice(0, half), batch.slice(half));
    } else if (faults) {
      hasFaults = true;
      console.error(faults);
    } else {
      for (const { pass } of members) writeFileSync(pass, "");
    }
  });
  if (hasFaults) throw new SetupError("clang-tidy found faults.");
}
