import { compileWasm } from "./compile.mjs";
import { installPackages, packageProgram } from "./packages.mjs";
import { announce, run } from "./shell.mjs";

/** Installs what is missing, and builds dist/tensorloupe.html, dist/site/, dist/node/ and dist/library/. */
export function buildProduct() {
  installPackages();
  compileWasm();
  announce("Bundling the page, the command line and the library");
  for (const mode of ["single", "production", "node"]) {
    run(packageProgram("vite"), ["build", "--mode", mode, "--logLevel", "warn"]);
  }
  run(process.execPath, ["scripts/build-library.mjs"]);
}
