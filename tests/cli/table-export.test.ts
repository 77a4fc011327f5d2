import { linkSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { curve, hparams } from "../support/hparams.mjs";
import {
  EVENT_FILE,
  event,
  field,
  makeFolder,
  makeRuns,
  metadata,
  record,
  START_TIME,
} from "../support/records.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const HEADER = "run,tag,step,wall_time,value,superseded";

async function csvOf(logs, ...flags) {
  const { status, stdout } = await tensorloupe("export", logs, "--format", "csv", ...flags);
  expect(status).toBe(0);
  return stdout.split("\n").slice(0, -1);
}

async function parquetOf(logs, ...flags) {
  const out = join(dirname(logs), "out.parquet");
  expect(
    (await tensorloupe("export", logs, "--format", "parquet", "--out", out, ...flags)).status,
  ).toBe(0);
  const file = new Uint8Array(readFileSync(out)).buffer;
  return {
    rows: await parquetReadObjects({ file }),
    groups: parquetMetadata(file).row_groups.length,
  };
}

const STEPS = [-(2n ** 63n), -1n, 0n, 2n ** 53n + 1n, 2n ** 63n - 1n];
const VALUES = [NaN, Infinity, -Infinity, -0, Math.fround(-0.1)];
const awkward = () =>
  makeRuns({ a: STEPS.map((step, i) => event.scalar("x", step, VALUES[i], 1.25)) });

test("CSV keeps every step and value exactly", async () => {
  expect(await csvOf(awkward())).toEqual([
    HEADER,
    "a,x,-9223372036854775808,1.25,NaN,false",
    "a,x,-1,1.25,Infinity,false",
    "a,x,0,1.25,-Infinity,false",
    "a,x,9007199254740993,1.25,-0.0,false",
    "a,x,9223372036854775807,1.25,-0.10000000149011612,false",
  ]);
});

test("Parquet keeps every step and value exactly", async () => {
  expect((await parquetOf(awkward())).rows).toEqual(
    STEPS.map((step, i) => ({
      run: "a",
      tag: "x",
      step,
      wall_time: 1.25,
      value: VALUES[i],
      superseded: false,
    })),
  );
});

test("CSV keeps the digits of an integer that a double cannot hold", async () => {
  const int64 = field.bytes(8, field.int(1, 9), field.int(10, 2n ** 60n + 1n));
  const logs = makeRuns({ a: event.value("n", 0, [metadata("scalars"), int64], 1) });
  expect(await csvOf(logs)).toEqual([HEADER, "a,n,0,1,1152921504606846977,false"]);
});

test("runs come by start time, and points as they were read, with scalars only", async () => {
  const begin = (time) => record(field.double(1, time), field.bytes(3, "brain.Event:2"));
  const logs = makeFolder({
    [`a/${EVENT_FILE}`]: [begin(START_TIME + 1), hparams.start({ lr: 1 }), curve("x", 1)],
    [`b/${EVENT_FILE}`]: [begin(START_TIME), curve("z", 1, 2), curve("y", 3), curve("z", 4)],
  });
  const expected = ["b z 0 1", "b z 1 2", "b z 0 4", "b y 0 3", "a x 0 1"];
  const lines = (await csvOf(logs)).slice(1);
  expect(lines.map((line) => line.split(",").slice(0, -1).toSpliced(3, 1).join(" "))).toEqual(
    expected,
  );
  const { rows } = await parquetOf(logs);
  expect(rows.map((row) => `${row.run} ${row.tag} ${row.step} ${row.value}`)).toEqual(expected);
});

test("purged points are left out unless asked for", async () => {
  const logs = makeRuns({ a: [event.start(0), curve("x", 1, 2, 3), event.start(1)] });
  const keep = "--purge_orphaned_data=false";
  expect([(await csvOf(logs)).length, (await csvOf(logs, keep)).length]).toEqual([2, 4]);
  expect((await parquetOf(logs)).rows).toHaveLength(1);
  expect((await parquetOf(logs, keep)).rows).toHaveLength(3);
});

test("rows that a resume superseded stay, and say so", async () => {
  const logs = makeFolder({
    [eventFile(0)]: writer(
      0,
      rows(0, 3, () => ({ x: 1 })),
    ),
    [eventFile(1)]: writer(
      10,
      rows(2, 3, () => ({ x: 2 })),
    ),
  });
  const expected = [false, false, true, true, false, false];
  expect((await csvOf(logs)).slice(1).map((line) => line.endsWith(",true"))).toEqual(expected);
  expect((await parquetOf(logs)).rows.map((row) => row.superseded)).toEqual(expected);
});

test.each([
  ["=1+1", "'=1+1"],
  ["+a", "'+a"],
  ["-2+3", "'-2+3"],
  [" @SUM(A1)", "' @SUM(A1)"],
  ["\t=1", '"\'\t=1"'],
  ["＝1", "'＝1"],
  ["-0.5", "-0.5"],
  ['a,"b"', '"a,""b"""'],
  ["a\nb", '"a\nb"'],
  ["損失\u001b[2J\r\u009b\u202e", "損失\\u001b[2J\\u000d\\u009b\\u202e"],
])("the name %j is safe in CSV, and as it was in Parquet", async (name, cell) => {
  const logs = makeRuns({ [name]: event.scalar(name, 0, -1, 1) });
  expect((await csvOf(logs)).join("\n")).toBe(`${HEADER}\n${cell},${cell},0,1,-1,false`);
  expect((await parquetOf(logs)).rows).toMatchObject([{ run: name, tag: name }]);
});

test("a long table loses and repeats no row between its pieces", async () => {
  const points = 70_000;
  const half = (tag) => event.scalars(tag, 0, points - 1, (step) => step);
  const logs = makeRuns({ a: [half("x"), half("y")] });
  const isRight = (tag, step, i) => tag === (i < points ? "x" : "y") && Number(step) === i % points;
  const cells = (await csvOf(logs)).slice(1).map((line) => line.split(","));
  expect(cells.filter(([, tag, step], i) => isRight(tag, step, i))).toHaveLength(2 * points);
  const { rows, groups } = await parquetOf(logs);
  expect(rows.filter(({ tag, step }, i) => isRight(tag, step, i))).toHaveLength(2 * points);
  expect([cells.length, rows.length, groups]).toEqual([2 * points, 2 * points, 2]);
});

test("logs without scalars give an empty table", async () => {
  const logs = makeRuns({ a: [] });
  expect(await csvOf(logs)).toEqual([HEADER]);
  expect((await parquetOf(logs)).rows).toEqual([]);
});

test.each(["json", "csv", "parquet"])(
  "--out x.%s chooses the format, and may be repeated",
  async (format) => {
    const logs = awkward();
    const out = join(logs, `x.${format}`);
    for (const _ of [1, 2]) {
      expect(await tensorloupe("export", logs, "--out", out)).toMatchObject({
        status: 0,
        stdout: "",
      });
    }
    const printed = await tensorloupe("export", logs, "--format", format);
    expect(readFileSync(out, "utf8")).toBe(printed.stdout);
    expect(readdirSync(logs).sort()).toEqual(["a", `x.${format}`]);
  },
);

test("--out never overwrites a file of the input, under any name", async () => {
  const logs = awkward();
  const events = join(logs, "a", EVENT_FILE);
  const [soft, hard, notes] = ["../soft", "../hard", "notes.txt"].map((name) => join(logs, name));
  symlinkSync(events, soft);
  linkSync(events, hard);
  writeFileSync(notes, "mine");
  const calls = [...[events, soft, hard, notes].map((out) => [logs, out]), [events, events]];
  for (const [path, out] of calls) {
    const before = readFileSync(out);
    const { status, stderr } = await tensorloupe("export", path, "--format", "csv", "--out", out);
    expect([status, readFileSync(out)]).toEqual([2, before]);
    expect(stderr).toContain("is a file of the input");
  }
});

test("a wrong format is a wrong call, and an unwritable file is a failure", async () => {
  const logs = awkward();
  expect((await tensorloupe("export", logs, "--format", "xlsx")).status).toBe(2);
  const { status, stderr } = await tensorloupe("export", logs, "--out", join(logs, "no/x.csv"));
  expect(status).toBe(1);
  expect(stderr).toContain("x.csv: cannot be written (ENOENT: no such file or directory).");
});
