import { realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/setup/shell.mjs";
import { checkInstalled, makeProject, run } from "../support/installed.mjs";
import { makeFolder } from "../support/records.mjs";

test("the packed package installs with only Node at hand, serves the page and runs why", async () => {
  const top = makeFolder({});
  const npm = realpathSync(findProgram(["npm"]));
  const packing = await run(npm, ["pack", "--ignore-scripts", "--json", "--pack-destination", top]);
  const [{ filename, files }] = JSON.parse(packing.stdout);
  const others = files.map(({ path }) => path).filter((path) => !path.startsWith("dist/"));
  expect(others.sort()).toEqual(["LICENSE", "README.md", "package.json"]);

  const project = makeProject(top);
  await run(npm, ["install", "--offline", "--no-audit", join(top, filename)], project);
  await checkInstalled(project);
});

test("a plain npm install in a clone builds nothing", async () => {
  const env = { npm_command: "install", PATH: "" };
  const { stderr } = await run(process.execPath, ["scripts/prepare.mjs"], { env });
  expect(stderr).toBe("==> To build Tensorloupe, run npm run build, npm start or npm test\n");
});
