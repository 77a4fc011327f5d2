import { compileWasm } from "./compile.mjs";
import { installPackages, packageProgram } from "./packages.mjs";
import { announce, run } from "./shell.mjs";

/** Installs what is missing, and builds dist/tensorloupe.html, dist/site/ and dist/node/. */
export function buildProduct() {
  installPackages();
  compileWasm();
  announce("Bundling the page and the command line");
  for (const mode of ["single", "production", "node"]) {
    run(packageProgram("vite"), ["build", "--mode", mode, "--logLevel", "warn"]);
  }
}
