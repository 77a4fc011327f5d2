// Damaged runs and dumps, and files that change under the reader.
import { appendFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Host } from "../../web/engine/host.ts";
import { Pool } from "../../web/engine/pool.ts";
import { openDiskFile } from "../../web/node/disk.ts";
import { load } from "../../web/node/load.ts";
import { filesOf } from "../support/archives.mjs";
import { flipped } from "../support/bundles.mjs";
import { bytesOf, cappedModule, cappedPool, readFiles } from "../support/damage.mjs";
import { curtTrace, DUMP_PREFIX, makeDump } from "../support/dumps.mjs";
import { EVENT_FILE, event, field, makeRuns, record } from "../support/records.mjs";

const pool = cappedPool();
const points = (first, last) => bytesOf(event.scalars("loss", first, last, Math.sqrt));
const countOf = async (unit) => (await unit.ask("run.totals", {}))[0].totals.count;
const readRun = (...parts) => readFiles(pool, { [EVENT_FILE]: parts }, countOf);

describe("in a run", () => {
  const [before, after] = [points(1, 50), points(51, 100)];
  const lost = points(51, 51).length;

  test.each([
    ["64 zero bytes", [Buffer.alloc(64), after], 100, 64],
    ["a wrong length", [flipped(after, 1)], 99, lost],
    ["a wrong checksum", [flipped(after, 20)], 99, lost],
  ])("%s cost only themselves", async (_, rest, count, bytes) => {
    const { answers, problems } = await readRun(before, rest);
    expect(answers["run ."]).toBe(count);
    expect(problems).toMatchObject([{ code: "damaged", path: EVENT_FILE, offset: before.length }]);
    expect(problems[0].message).toContain(`Skipped ${bytes} bytes`);
  });

  test("repeats fold into one notice", async () => {
    const { problems } = await readRun(Array(7).fill([Buffer.alloc(9), points(1, 1)]));
    expect(problems).toMatchObject([{ code: "damaged", offset: 0, count: 7 }]);
  });

  test("a cut tail says that the job may still be writing", async () => {
    const { answers, problems } = await readRun(before, after.subarray(0, 20));
    expect(answers["run ."]).toBe(50);
    expect(problems).toMatchObject([
      { code: "truncated", path: EVENT_FILE, message: expect.stringContaining("still be writing") },
    ]);
  });

  // Checking each of them would take a terabyte of checksums.
  test("the search ends among half a million headers that each claim 2 MB", async () => {
    const header = record(Buffer.alloc(2e6)).subarray(0, 12);
    const { answers } = await readRun(before, Buffer.alloc(6e6, header), Buffer.alloc(2e6), after);
    expect(answers["run ."]).toBe(100);
  });
});

describe("in a dump", () => {
  const DUMP = filesOf("tests/fixtures/dumps/inf-only");
  const summaryOf = async (unit) => {
    await unit.ask("dump.why", {});
    return unit.ask("dump.summary", {});
  };

  test.each(Object.keys(DUMP))("%s may be missing or empty", async (path) => {
    const { [path]: _, ...rest } = DUMP;
    const { traces, executions } = (await readFiles(pool, DUMP, summaryOf)).answers["dump ."];
    const left = {
      traces: path.endsWith("traces") ? 0 : traces,
      executions: path.endsWith("execution") ? 0 : executions,
    };
    const missing = await readFiles(pool, rest, summaryOf);
    expect(missing.answers["dump ."]).toMatchObject(left);
    expect(missing.notices).toContain(`missing_file ${path}`);
    const empty = await readFiles(pool, { ...rest, [path]: "" }, summaryOf);
    expect(empty.answers).toEqual(missing.answers);
  });

  test("an unknown op and a missing outer graph are named, and the traces kept", async () => {
    const files = filesOf(makeDump({ a: "Log" }, [curtTrace("a", true), curtTrace("b", false)]));
    const graphs = `${DUMP_PREFIX}.graphs`;
    const inner = record(field.bytes(8, field.bytes(1, "h"), field.bytes(6, "gone")));
    const { answers, notices } = await readFiles(
      pool,
      { ...files, [graphs]: [files[graphs], inner] },
      summaryOf,
    );
    expect(answers["dump ."].traces).toBe(2);
    expect(notices).toEqual([
      `unknown_op ${DUMP_PREFIX}.graph_execution_traces`,
      `unknown_graph ${graphs}`,
    ]);
  });

  test("Windows paths tell the user's code from a library's, and source need not be UTF-8", async () => {
    const files = filesOf(makeDump({}, [curtTrace("a", true)]));
    const paths = ["C:\\work\\träin.py", "C:\\Python\\Lib\\site-packages\\tensorflow\\ops.py"];
    const source = (path) =>
      record(
        field.bytes(4, field.bytes(1, path), field.bytes(3, Buffer.from("x # \xe9", "latin1"))),
      );
    const frame = (_, i) =>
      record(
        field.bytes(6, field.bytes(1, `${i}`), field.bytes(2, field.int(1, i), field.int(2, 1))),
      );
    const op = [field.bytes(1, "Log"), field.bytes(2, "a"), field.bytes(4, "g"), field.int(7, 1)];
    const stack = field.bytes(8, field.bytes(2, "0"), field.bytes(2, "1"));
    const { answers, notices } = await readFiles(
      pool,
      {
        ...files,
        [`${DUMP_PREFIX}.source_files`]: paths.map(source),
        [`${DUMP_PREFIX}.stack_frames`]: paths.map(frame),
        [`${DUMP_PREFIX}.graphs`]: [
          files[`${DUMP_PREFIX}.graphs`],
          record(field.bytes(7, ...op, stack)),
        ],
      },
      async (unit) => JSON.stringify(await unit.ask("dump.why", {})),
    );
    expect(notices).toEqual([]);
    expect(answers["dump ."]).toContain(JSON.stringify("x # \\xe9"));
    expect(answers["dump ."].match(/"C:[^"]*"/)[0]).toBe(JSON.stringify(paths[0]));
  });

  test("two unrelated runs in one folder are two dumps", async () => {
    const other = filesOf("tests/fixtures/dumps/fed-data");
    const { answers, notices } = await readFiles(pool, { ...DUMP, ...other }, summaryOf);
    const alone = async (files) => (await readFiles(pool, files, summaryOf)).answers["dump ."];
    expect([answers, notices]).toEqual([
      { "dump .": await alone(other), "dump .#2": await alone(DUMP) },
      [],
    ]);
  });
});

const REST = points(51, 100);
const compiled = cappedModule(128);

test.each([
  ["vanishes", (path) => rmSync(path), 0, ["unreadable"]],
  ["shrinks", (path, size) => truncateSync(path, size - REST.length), 50, ["unreadable"]],
  ["grows", (path) => appendFileSync(path, points(101, 102).subarray(0, -5)), 100, []],
])("a file that %s once it is open costs no other run", async (_, change, count, codes) => {
  const folder = makeRuns({ a: [points(1, 50), REST], b: points(1, 9) });
  const changing = join(folder, "a", EVENT_FILE);
  async function openFile(path) {
    const file = await openDiskFile(path);
    if (`${path}` === changing) change(changing, file.size);
    return file;
  }
  const loaded = await load(new Pool(1, () => Host.start(compiled, openFile)), folder);
  const counts = {};
  for (const run of loaded.runs) counts[run.plan.name] = await countOf(run).catch(() => 0);
  expect(counts).toEqual({ a: count, b: 9 });
  expect(await loaded.problems()).toMatchObject(
    codes.map((code) => ({ code, path: `a/${EVENT_FILE}` })),
  );
});
