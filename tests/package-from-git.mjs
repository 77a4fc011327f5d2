// Installs the last commit from its git address, outside the checkout, and uses it. That builds
// everything again, so it is not part of npm test.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { checkInstalled, makeProject, run } from "./support/installed.mjs";

const root = resolve(import.meta.dirname, "..");
const commit = (await run("git", ["rev-parse", "HEAD"], { cwd: root })).stdout.trim();
const top = mkdtempSync(join(tmpdir(), "tensorloupe-git-"));
try {
  const project = makeProject(top);
  const address = `git+${pathToFileURL(root)}#${commit}`;
  await run("npm", ["install", "--no-audit", address], { cwd: project.cwd, maxBuffer: 2 ** 26 });
  await checkInstalled(project);
  console.log("The package installs from git, serves the page and runs why.");
} finally {
  rmSync(top, { recursive: true, force: true });
}
