// The documented examples, against the built package as an installed copy has it.
import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { filesOf } from "../support/archives.mjs";
import { EXAMPLES } from "../support/library.mjs";
import { makeFolder } from "../support/records.mjs";

const run = promisify(execFile);

function makeProject(files) {
  const project = makeFolder(files, "project");
  for (const part of ["package.json", "dist/library"]) {
    cpSync(part, join(project, "node_modules/tensorloupe", part), { recursive: true });
  }
  return project;
}

const data = {
  ...filesOf("tests/fixtures/logs/keras", "logs/"),
  ...filesOf("tests/fixtures/logs/tf1", "logs/tf1/"),
  ...filesOf("tests/fixtures/dumps/cond-branch", "dump/"),
  ...filesOf("tests/fixtures/checkpoints/series", "checkpoints/"),
  ...filesOf("tests/fixtures/memory/logs/session", "traced/"),
  ...filesOf("tests/fixtures/profiles/torch", "profiled/"),
};

test.each(EXAMPLES.filter((example) => !example.isForBrowsers))(
  "example $number prints what the manual says",
  async ({ code, printed }) => {
    const cwd = makeProject({ ...data, "example.mjs": code });
    const { stdout, stderr } = await run(process.execPath, ["example.mjs"], { cwd });
    expect(printed).not.toEqual([]);
    expect([stdout.trimEnd().split("\n"), stderr]).toEqual([printed, ""]);
  },
);

test("the declarations stand alone, take every example and refuse a misuse", async () => {
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: [],
    noEmit: true,
  };
  const cwd = makeProject({
    ...Object.fromEntries(EXAMPLES.map(({ number, code }) => [`example-${number}.mts`, code])),
    "misuse.mts": `import { open } from "tensorloupe";\n(await open("x")).run().scalars(1);`,
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  const { stdout } = await run(resolve("node_modules/.bin/tsc"), [], { cwd }).catch(
    (error) => error,
  );
  expect(stdout.trim()).toMatch(/^misuse\.mts\(2,\d+\): error TS2345[^\n]*$/);
});
