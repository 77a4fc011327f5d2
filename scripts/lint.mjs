// Checks all code with clang-format, Biome, TypeScript and clang-tidy. --write only formats.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runClangTidy } from "./setup/clang-tidy.mjs";
import { compileNative, compileWasm } from "./setup/compile.mjs";
import { systemProgram } from "./setup/installers.mjs";
import { installPackages, packageProgram } from "./setup/packages.mjs";
import { announce, main, output, ROOT, run } from "./setup/shell.mjs";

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

  // Versions of the clang tools disagree in details. CI has 14.
  announce("clang-format and Biome");
  const clangFormat = systemProgram(
    ["clang-format-14", "clang-format"],
    "clang-format",
    "for linting",
  );
  run(clangFormat, [...(write ? ["-i"] : ["--dry-run", "--Werror"]), ...files]);
  run(packageProgram("biome"), write ? ["check", "--write"] : ["ci", "--error-on-warnings"]);
  if (write) return;

  compileWasm(); // For the types of the queries.
  announce("TypeScript");
  run(packageProgram("tsc"), ["--noEmit"]);

  compileNative("messages"); // For the generated headers and the compile commands.
  announce("clang-tidy");
  await runClangTidy(systemProgram(["clang-tidy-14", "clang-tidy"], "clang-tidy", "for linting"));
});
