// The CMake builds of wasm/: for WebAssembly, and with sanitizers for the tests and for fuzzing.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { LIBRARIES, librarySource } from "./libraries.mjs";
import { packageProgram } from "./packages.mjs";
import { announce, CACHE, findProgram, ROOT, run } from "./shell.mjs";
import { buildTool, emscriptenEnvironment, protoc, sanitizingCompilers } from "./toolchain.mjs";

const WASM_BUILD = join(ROOT, "build", "wasm");
export const NATIVE_BUILD = join(ROOT, "build", "native");
export const FUZZ_BUILD = join(ROOT, "build", "fuzz");

/** @typedef {import("./toolchain.mjs").Environment} Environment */

/** With ccache installed, every clone shares compiled objects. */
const ccache = findProgram(["ccache"]);
const KEEP_GOING = ["--", "-k", "0"];
const CCACHE_SETTINGS = {
  CCACHE_DIR: join(CACHE, "ccache"),
  CCACHE_BASEDIR: ROOT,
  CCACHE_NOHASHDIR: "1",
};

/**
 * Configures the folder afresh unless it was last configured by the same command.
 * @param {string} folder
 * @param {string[]} cmake The program, after any wrapper.
 * @param {string[]} definitions
 * @param {Environment} tools Where to look for the build tools.
 * @param {Environment} env
 */
function configure(folder, cmake, definitions, tools, env) {
  const [program = "", ...args] = [
    ...cmake,
    ...["-S", ROOT, "-B", folder, "-G", "Ninja", "-Wno-deprecated", "--log-level=WARNING"],
    `-DCMAKE_MAKE_PROGRAM=${buildTool("ninja", tools)}`,
    `-DPROTOC=${protoc(tools)}`,
    `-DPROTOBUF_SOURCE=${librarySource(LIBRARIES.protobuf)}`,
    `-DJSON_SOURCE=${librarySource(LIBRARIES.json)}`,
    `-DZLIB_SOURCE=${librarySource(LIBRARIES.zlib)}`,
    `-DYAML_SOURCE=${librarySource(LIBRARIES.yaml)}`,
    ...definitions,
  ];
  const stamp = join(folder, "configured-by");
  const command = JSON.stringify([program, args]);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === command) return;
  rmSync(folder, { recursive: true, force: true });
  run(program, args, { env });
  writeFileSync(stamp, command);
}

/** Builds core.mjs, core.wasm and their types. */
export function compileWasm() {
  const tools = emscriptenEnvironment();
  const env = {
    ...tools,
    ...(ccache && { ...CCACHE_SETTINGS, EM_COMPILER_WRAPPER: ccache }),
    PATH: [tools.PATH, dirname(packageProgram("tsc"))].join(delimiter),
  };
  const cmake = buildTool("cmake", tools);
  announce("Compiling the readers to WebAssembly");
  if (!existsSync(join(WASM_BUILD, "core.wasm"))) {
    announce("The first link on a machine also compiles libc++: allow it two silent minutes");
  }
  const definitions = [
    "-DCMAKE_BUILD_TYPE=Release",
    `-DNODE=${process.execPath}`,
    `-DQUICK_LINK=${process.env.TENSORLOUPE_QUICK_LINK ? "ON" : "OFF"}`,
  ];
  configure(WASM_BUILD, ["emcmake", cmake], definitions, tools, env);
  run(cmake, ["--build", WASM_BUILD, ...KEEP_GOING], { env });
}

/** @param {string[]} targets */
export function compileNative(...targets) {
  const tools = emscriptenEnvironment();
  const env = { ...process.env, ...CCACHE_SETTINGS };
  const cmake = buildTool("cmake", tools);
  const definitions = [
    ...sanitizingCompilers(),
    `-DCMAKE_CXX_COMPILER_LAUNCHER=${ccache ?? ""}`,
    `-DGOOGLETEST_SOURCE=${librarySource(LIBRARIES.googletest)}`,
  ];
  announce(`Compiling ${targets.join(" and ")} natively, with ASan and UBSan`);
  configure(NATIVE_BUILD, [cmake], definitions, tools, env);
  run(cmake, ["--build", NATIVE_BUILD, "--target", ...targets, ...KEEP_GOING], { env });
}

/**
 * @param {string} clang
 * @param {string} [target]
 */
export function compileFuzzer(clang, target = "fuzzer") {
  const tools = emscriptenEnvironment();
  const cmake = buildTool("cmake", tools);
  const definitions = [
    "-DFUZZ=ON",
    `-DCMAKE_CXX_COMPILER=${clang}++`,
    `-DCMAKE_C_COMPILER=${clang}`,
  ];
  announce("Compiling the fuzzer for 32 bits, with ASan and UBSan");
  configure(FUZZ_BUILD, [cmake], definitions, tools, process.env);
  run(cmake, ["--build", FUZZ_BUILD, "--target", target, ...KEEP_GOING]);
}
