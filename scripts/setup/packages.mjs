// The npm packages. Nothing under scripts/setup/ may import one, since it runs before they exist.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { announce, ROOT, run } from "./shell.mjs";

export function installPackages() {
  const installed = join(ROOT, "node_modules", ".package-lock.json");
  const wanted = join(ROOT, "package-lock.json");
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync(wanted).mtimeMs) return;
  announce("Installing the npm packages");
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}

/** @param {string} name A program that one of the packages provides. */
export const packageProgram = (name) => join(ROOT, "node_modules", ".bin", name);
