// The package as a user has it: installed outside the checkout, on a machine with only Node.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

export const run = promisify(execFile);

const EXAMPLE = resolve(import.meta.dirname, "../../public/example");

/** Makes an empty project under `top`, and an environment whose PATH has Node and nothing else. */
export function makeProject(top) {
  const [cwd, bin] = [join(top, "project"), join(top, "bin")];
  for (const folder of [cwd, bin]) mkdirSync(folder);
  writeFileSync(join(cwd, "package.json"), "{}");
  symlinkSync(process.execPath, join(bin, "node"));
  return { cwd, env: { PATH: bin, HOME: top } };
}

/** Throws unless the project's `tensorloupe` explains a dump and serves the page with its runs. */
export async function checkInstalled(project) {
  const program = join(project.cwd, "node_modules/.bin/tensorloupe");
  cpSync(EXAMPLE, join(project.cwd, "data"), { recursive: true });
  const why = await run(program, ["why", "data/dump", "--json"], project);
  assert.match(why.stdout, /"op_type": "\w+"/);

  const child = spawn(program, ["--logdir", "data/logs", "--port", "0"], project);
  const ended = once(child, "close");
  try {
    const [line] = await Promise.race([once(child.stdout, "data"), ended]);
    const address = /http:\S+/.exec(line)?.[0];
    assert.ok(address, "The launcher printed no address.");
    const page = await (await fetch(address)).text();
    const script = await fetch(new URL(/src="([^"]+\.js)"/.exec(page)[1], address));
    assert.match(await script.text(), /tensorloupe-launcher/);
    const runs = await (
      await fetch(new URL(`data/runs${new URL(address).search}`, address))
    ).json();
    assert.deepEqual(runs, ["lr_0.01", "lr_0.03", "lr_0.1", "lr_0.3"]);
  } finally {
    child.kill();
    await ended;
  }
}
