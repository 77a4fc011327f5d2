// Checks all code with clang-format, Biome, ruff, TypeScript and clang-tidy. --write only formats.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runClangTidy } from "./setup/clang-tidy.mjs";
import { compileNative, compileWasm } from "./setup/compile.mjs";
import { condaPrefix, systemProgram } from "./setup/installers.mjs";
import { installPackages, packageProgram } from "./setup/packages.mjs";
import { announce, findProgram, main, output, ROOT, run, SetupError } from "./setup/shell.mjs";

/** Each version has other default rules, so the pinned one comes first. */
function ruff() {
  const prefix = condaPrefix("ruff-0.16", ["ruff=0.16"]);
  const program = prefix ? join(prefix, "bin", "ruff") : findProgram(["ruff"]);
  if (program) return program;
  throw new SetupError(
    "ruff is needed for linting. Put it or micromamba on PATH, and run this again.",
  );
}

/** From version 22 it passes over system headers, and so takes less than half the time. */
function clangTidy() {
  // The second package has the compiler's own headers.
  const prefix = condaPrefix("clang-tidy-22.1", ["clang-tools=22.1", "clang-22"]);
  if (prefix) return join(prefix, "bin", "clang-tidy");
  return systemProgram(["clang-tidy-22", "clang-tidy"], "clang-tidy", "for linting");
}

await main(async () => {
  const write = process.argv.includes("--write");
  const files = output("git", [
    "ls-files",
    "--cached",
    "--others",
    "--exclude-standard",
    "*.cc",
    "*.h",
    "*.proto",
  ])
    .split("\n")
    .filter((file) => file && existsSync(join(ROOT, file)));
  installPackages();

  // Versions of clang-format disagree in details. CI has 14.
  announce("clang-format and Biome");
  const clangFormat = systemProgram(
    ["clang-format-14", "clang-format"],
    "clang-format",
    "for linting",
  );
  run(clangFormat, [...(write ? ["-i"] : ["--dry-run", "--Werror"]), ...files]);
  run(packageProgram("biome"), write ? ["check", "--write"] : ["ci", "--error-on-warnings"]);
  if (write) return;

  announce("ruff");
  run(ruff(), ["check", "--no-cache"]);

  compileWasm(); // For the types of the queries.
  announce("TypeScript");
  run(packageProgram("tsc"), ["--noEmit"]);

  compileNative("messages"); // For the generated headers and the compile commands.
  announce("clang-tidy");
  await runClangTidy(clangTidy());
});
