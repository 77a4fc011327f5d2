// clang-tidy is slow, and most of its time goes to headers. So it checks each folder as one text, with
// its tests, and a pass is remembered by the hash of all that the folder includes, and
// of the tool and its settings.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { NATIVE_BUILD } from "./compile.mjs";
import { CACHE, output, ROOT, SetupError } from "./shell.mjs";

const execute = promisify(execFile);
const PASSES = join(CACHE, "clang-tidy-passes");

/**
 * @typedef {object} Folder
 * @property {string} compiler With its flags, and no file. That of the tests, if there are any.
 * @property {{ path: string, text: string }[]} sources
 */

/**
 * These leave out the bindings: clang-tidy 14 cannot parse Emscripten's headers.
 * @returns {Folder[]} The largest first, so that the cores finish together.
 */
function ourFolders() {
  /** @type {{ file: string, command: string }[]} */
  const commands = JSON.parse(readFileSync(join(NATIVE_BUILD, "compile_commands.json"), "utf8"));
  const isOurs = (/** @type {string} */ path) =>
    ["wasm", "tests"].some((top) => path.startsWith(join(ROOT, top)));
  /** CMake's file for a folder only includes the folder's sources. */
  const includedBy = (/** @type {string} */ file) =>
    [...readFileSync(file, "utf8").matchAll(/#include "(.*)"/g)].map((match) => match[1] ?? "");
  /** @type {Map<string, Folder>} */
  const folders = new Map();
  const isOfTests = (/** @type {{ file: string }} */ { file }) =>
    Number(file.includes("unit_tests"));
  for (const { file, command } of commands.sort((a, b) => isOfTests(a) - isOfTests(b))) {
    const paths = (file.includes("/Unity/") ? includedBy(file) : [file]).filter(isOurs);
    if (!paths[0]) continue;
    const folder = folders.get(dirname(paths[0])) ?? { compiler: "", sources: [] };
    // Without the precompiled header, which another version cannot read and which would hide a
    // missing #include.
    folder.compiler = command
      .replace(/ -o \S+ -c .*/, "")
      .replace(/ -Xclang -include-pch -Xclang ("[^"]*"|\S+)/, "");
    folder.sources.push(...paths.map((path) => ({ path, text: readFileSync(path, "utf8") })));
    folders.set(dirname(paths[0]), folder);
  }
  return [...folders.values()].sort((a, b) => b.sources.length - a.sources.length);
}

/**
 * Writes a folder as one file, and returns the command that compiles it. The sources are joined
 * rather than included, because some checks look at the main file alone.
 * @param {Folder} folder
 * @param {string} joined Where to write.
 */
function writeJoined({ compiler, sources }, joined) {
  mkdirSync(dirname(joined), { recursive: true });
  writeFileSync(joined, sources.map(({ text }) => text).join(""));
  const home = JSON.stringify(dirname(sources[0]?.path ?? ""));
  const command = `${compiler} -iquote ${home} ${JSON.stringify(joined)}`;
  writeFileSync(
    join(dirname(joined), "compile_commands.json"),
    JSON.stringify([{ directory: NATIVE_BUILD, file: joined, command: `${command} -c` }]),
  );
  return command;
}

/** @type {(command: string, settings: string) => Promise<string>} */
async function hashOf(command, settings) {
  const hash = createHash("sha256").update(settings).update(command.replaceAll(ROOT, ""));
  const { stdout } = await execute("sh", ["-c", `${command} -M`], { cwd: NATIVE_BUILD });
  const words = stdout
    .replaceAll("\\\n", " ")
    .trim()
    .split(/(?<!\\)\s+/);
  for (const path of words.slice(1)) {
    hash.update(readFileSync(path.replaceAll("\\ ", " "), "utf8").replaceAll(ROOT, ""));
  }
  return hash.digest("hex");
}

/**
 * @param {Folder["sources"]} sources
 * @param {number} line Of their joined text.
 */
function placeOf(sources, line) {
  let rest = line;
  for (const { path, text } of sources) {
    const lines = text.split("\n").length - 1;
    if (rest <= lines) return `${path}:${rest}`;
    rest -= lines;
  }
  return `line ${line} of the joined text`;
}

/**
 * @param {string} clangTidy
 * @param {Folder} folder
 * @param {string} joined
 * @returns {Promise<string>} The faults, or "".
 */
async function check(clangTidy, { sources }, joined) {
  try {
    await execute(clangTidy, ["--quiet", "-p", dirname(joined), joined], { maxBuffer: 2 ** 28 });
    return "";
  } catch (error) {
    const report = /** @type {{ stdout?: string }} */ (error).stdout || String(error);
    return report.replace(/^.*joined\.cc:(\d+)/gm, (_, line) => placeOf(sources, Number(line)));
  }
}

/** @param {string} clangTidy */
export async function runClangTidy(clangTidy) {
  const settings =
    output(clangTidy, ["--version"]) + readFileSync(join(ROOT, ".clang-tidy"), "utf8");
  const queue = ourFolders();
  if (queue.length === 0) throw new SetupError("The native build lists no file for clang-tidy.");
  mkdirSync(PASSES, { recursive: true });

  let hasFaults = false;
  async function drain() {
    for (let folder = queue.shift(); folder; folder = queue.shift()) {
      const name = relative(ROOT, dirname(folder.sources[0]?.path ?? ""));
      const joined = join(NATIVE_BUILD, "clang-tidy", name, "joined.cc");
      const pass = join(PASSES, await hashOf(writeJoined(folder, joined), settings));
      if (existsSync(pass)) continue;
      console.error(`clang-tidy ${name}`);
      const faults = await check(clangTidy, folder, joined);
      if (faults) {
        hasFaults = true;
        console.error(faults);
      } else {
        writeFileSync(pass, "");
      }
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, drain));
  if (hasFaults) throw new SetupError("clang-tidy found faults.");
}
