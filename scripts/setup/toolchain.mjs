// Finds or installs Emscripten, CMake, Ninja and protoc.
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { condaPrefix, systemProgram } from "./installers.mjs";
import { LIBRARIES, librarySource } from "./libraries.mjs";
import { announce, attempt, CACHE, cached, findProgram, output, SetupError } from "./shell.mjs";

const EMSCRIPTEN_VERSION = "4.0.9";
const OLDEST_EMSCRIPTEN_MAJOR = 4;
const PROTOC_VERSION = "3.21.12";

/** @typedef {Record<string, string | undefined>} Environment */

/** @type {(...folders: string[]) => string} */
const pathWith = (...folders) => [...folders, process.env.PATH].join(delimiter);

// conda-forge's Emscripten depends on a Binaryen that is too old for an optimised link, and a
// newer one cannot share its prefix.
const condaHelpers = () =>
  condaPrefix("binaryen-121-protoc-3.21", ["binaryen=121", `libprotobuf=${PROTOC_VERSION}`]);

/** @returns {Environment | undefined} */
function emscriptenOnPath() {
  const major = output("emcc", ["--version"]).match(/ (\d+)\.\d+\.\d+/)?.[1];
  return Number(major) >= OLDEST_EMSCRIPTEN_MAJOR ? {} : undefined;
}

/** @returns {Environment | undefined} */
function emscriptenFromConda() {
  const packages = [`emscripten=${EMSCRIPTEN_VERSION}`, "cmake", "ninja"];
  const prefix = condaPrefix(`emscripten-${EMSCRIPTEN_VERSION}`, packages);
  const helpers = prefix && condaHelpers();
  if (!prefix || !helpers) return undefined;
  return {
    PATH: pathWith(join(prefix, "bin")),
    EM_BINARYEN_ROOT: helpers,
    EM_CACHE: join(CACHE, `emscripten-${EMSCRIPTEN_VERSION}-libraries`),
  };
}

/** @returns {Environment | undefined} */
function emscriptenFromEmsdk() {
  const emsdk = cached(`emsdk-${EMSCRIPTEN_VERSION}`, (folder) => {
    announce(`Installing Emscripten ${EMSCRIPTEN_VERSION} with emsdk`);
    const clone = ["clone", "--depth=1", `--branch=${EMSCRIPTEN_VERSION}`];
    return (
      attempt("git", [...clone, "https://github.com/emscripten-core/emsdk.git", folder]) &&
      attempt(join(folder, "emsdk"), ["install", EMSCRIPTEN_VERSION]) &&
      attempt(join(folder, "emsdk"), ["activate", EMSCRIPTEN_VERSION])
    );
  });
  if (!emsdk) return undefined;
  return {
    PATH: pathWith(join(emsdk, "upstream", "emscripten")),
    EM_CONFIG: join(emsdk, ".emscripten"),
  };
}

/**
 * The environment for the WebAssembly build. It is for that build's processes only: a conda
 * prefix brings its own node, python3 and clang.
 * @returns {Environment}
 */
export function emscriptenEnvironment() {
  const found = emscriptenOnPath() ?? emscriptenFromConda() ?? emscriptenFromEmsdk();
  if (found) return { ...process.env, ...found };
  throw new SetupError(
    `Emscripten ${OLDEST_EMSCRIPTEN_MAJOR} or later is needed and could not be installed. Put ` +
      "either emcc (https://emscripten.org) or micromamba (https://mamba.readthedocs.io) on PATH, " +
      "and run this again.",
  );
}

/**
 * @param {"cmake" | "ninja"} name
 * @param {Environment} env
 */
export function buildTool(name, env) {
  const debianPackage = name === "ninja" ? "ninja-build" : name;
  return findProgram([name], env.PATH) ?? systemProgram([name], debianPackage, "for the build");
}

/** @param {string} purpose */
const nativeCompiler = (purpose) => systemProgram(["c++", "g++", "clang++"], "g++", purpose);

/**
 * CMake's definitions for the native tests. Clang compiles them in half of GCC's time, but the
 * sanitizers' runtime is not always installed with it.
 */
export function sanitizingCompilers() {
  const [clang, clangCxx] = [findProgram(["clang"]), findProgram(["clang++"])];
  const trial = ["-fsanitize=address,undefined", "-x", "c++", "-", "-o", "/dev/null"];
  const input = "#include <new>\nint main() {}";
  if (clang && clangCxx && spawnSync(clangCxx, trial, { input }).status === 0) {
    const linksByLld = spawnSync(clangCxx, ["-fuse-ld=lld", ...trial], { input }).status === 0;
    return [
      `-DCMAKE_C_COMPILER=${clang}`,
      `-DCMAKE_CXX_COMPILER=${clangCxx}`,
      ...(linksByLld ? ["-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld"] : []),
    ];
  }
  return [`-DCMAKE_CXX_COMPILER=${nativeCompiler("for the native tests")}`];
}

/**
 * Returns a protoc of exactly the library's version, which generated code requires.
 * @param {Environment} env
 */
export function protoc(env) {
  const onPath = findProgram(["protoc"]);
  if (onPath && output(onPath, ["--version"]).includes(PROTOC_VERSION)) return onPath;
  const helpers = condaHelpers();
  if (helpers) return join(helpers, "bin", "protoc");
  const built = cached(`protoc-${PROTOC_VERSION}`, (folder) => {
    announce("Building protoc from source (a few minutes, once)");
    const cmake = buildTool("cmake", env);
    const configure = [
      ...["-S", librarySource(LIBRARIES.protobuf), "-B", folder, "-G", "Ninja"],
      `-DCMAKE_MAKE_PROGRAM=${buildTool("ninja", env)}`,
      `-DCMAKE_CXX_COMPILER=${nativeCompiler("to build protoc")}`,
      ...["-DCMAKE_POLICY_VERSION_MINIMUM=3.5", "-Dprotobuf_BUILD_TESTS=OFF"],
    ];
    return attempt(cmake, configure) && attempt(cmake, ["--build", folder, "--target", "protoc"]);
  });
  if (built) return join(built, "protoc");
  throw new SetupError(`protoc ${PROTOC_VERSION} is needed. Put it on PATH and run this again.`);
}
