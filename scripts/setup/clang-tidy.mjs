// clang-tidy takes seconds for each file, so a pass is remembered by the hash of all that the
// file includes, and of the tool and its settings.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { NATIVE_BUILD } from "./compile.mjs";
import { CACHE, output, ROOT, SetupError } from "./shell.mjs";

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
  const folders = [join(ROOT, "wasm"), join(ROOT, "tests", "fuzz")];
  return commands.filter(({ file }) => folders.some((folder) => file.startsWith(folder)));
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

/** @param {string} clangTidy */
export async function runClangTidy(clangTidy) {
  const settings =
    output(clangTidy, ["--version"]) + readFileSync(join(ROOT, ".clang-tidy"), "utf8");
  const sources = nativeSources();
  if (!sources[0]) throw new SetupError("The native build lists no file for clang-tidy.");
  const waiting = sources.values();
  mkdirSync(PASSES, { recursive: true });
  let failures = 0;

  async function checkRemaining() {
    for (const source of waiting) {
      const pass = join(PASSES, await hashOf(source, settings));
      if (existsSync(pass)) continue;
      console.error(`clang-tidy ${relative(ROOT, source.file)}`);
      try {
        const args = ["--quiet", "-p", NATIVE_BUILD, source.file];
        await execute(clangTidy, args, { maxBuffer: 2 ** 28 });
        writeFileSync(pass, "");
      } catch (error) {
        failures++;
        console.error(/** @type {{ stdout?: string }} */ (error).stdout || error);
      }
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, checkRemaining));
  if (failures > 0) throw new SetupError(`clang-tidy found faults in ${failures} files.`);
}
