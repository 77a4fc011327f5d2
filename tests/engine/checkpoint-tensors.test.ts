// A checkpoint's tensors in the viewer's queries, which read them by range.
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runJob } from "../../web/engine/job.ts";
import { bundle, DATA, flipped, floats, strings, VALUE } from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { makeFolder, raw } from "../support/records.mjs";

const FIXTURES = "tests/fixtures/checkpoints";
const open = async (path) => (await openFolder(path)).checkpoints[0];
const of = (checkpoint_key, slice = "") => ({ tensor: { checkpoint_key }, slice });
const ALL = { row: 0, column: 0, rows: 99, columns: 99 };

async function until(isDone, ask) {
  let answer = await ask();
  while (!isDone(answer)) answer = await ask(answer);
  return answer;
}

async function saved(unit, address, format) {
  const pieces = [];
  for (let from = 0; from !== null; ) {
    const piece = await unit.ask("tensor.save", { of: address, format, from });
    pieces.push(Buffer.from(piece.bytes));
    from = piece.next;
  }
  return Buffer.concat(pieces);
}

test.each([
  ["sliced", "net/rows", "22:26, 1", [67, 70, 73, 76]],
  ["sliced", "net/columns", "1:3, ::-2", [13, 11, 9, 7, 20, 18, 16, 14]],
  ["sliced", "net/deep/middle", ":, 1:5:3, 2", [5, 14, 20, 29]],
  ["sharded", `big${VALUE}`, "::12, ::23", [0, 23, 288, 311, 576, 599]],
])("a window crosses the stored slices of %s %s", async (folder, key, slice, expected) => {
  const unit = await open(`${FIXTURES}/${folder}`);
  const { numbers } = await unit.ask("tensor.window", { of: of(key, slice), box: ALL });
  expect([...numbers]).toEqual(expected);
});

test("statistics, the heat map, the search and saving cover a tensor in several steps", async () => {
  const values = Float32Array.from({ length: 3_000_000 }, (_, i) => i % 1000);
  values[2_999_000] = Number.NaN;
  const unit = await open(makeFolder(bundle({ w: floats(values, [3000, 1000]) })));

  let steps = 0;
  const onStep = () => steps++;
  const statistics = await runJob(unit, "tensor.statistics", of("w").tensor, { onStep });
  const count = values.length - 1;
  const mean = (3000 * 499_500) / count;
  expect(statistics).toMatchObject({ counts: { nan: 1, zero: 2999, min: 0, max: 999 } });
  expect(steps).toBe(6);
  expect(statistics.mean).toBeCloseTo(mean, 9);
  expect(statistics.deviation).toBeCloseTo(Math.sqrt((3000 * 332_833_500) / count - mean ** 2), 7);
  expect(statistics.histogram.reduce((sum, bucket) => sum + bucket)).toBe(count);

  const map = await runJob(unit, "tensor.heat_map", { of: of("w"), rows: 2, columns: 2 });
  expect([...map.cells]).toEqual([499, 999, Number.NaN, 999]);

  const { found } = await until(
    (step) => step.found !== null,
    (last) =>
      unit.ask("tensor.find", {
        of: of("w", ":, 0"),
        from: 5,
        searched: last?.searched ?? 0,
        nan: true,
      }),
  );
  expect(found).toBe(2999);
  expect((await saved(unit, of("w"), "npy")).subarray(128).equals(raw(values))).toBe(true);
});

test("the end of a tensor of 10 GB is read without the rest", async () => {
  const size = 10_000_000_000;
  const folder = makeFolder(bundle({ w: { dtype: 1, shape: [2_500_000, 1000], size } }));
  const file = openSync(join(folder, DATA), "r+");
  writeSync(file, raw(Float32Array.of(7, 8)), 0, 8, size - 8);
  closeSync(file);
  const unit = await open(folder);
  const box = { row: 2_499_998, column: 998, rows: 9, columns: 9 };
  expect([...(await unit.ask("tensor.window", { of: of("w"), box })).numbers]).toEqual([
    0, 0, 7, 8,
  ]);
});

test("strings are found anywhere in a long list, and saved at the longest one's width", async () => {
  const words = Array.from({ length: 5000 }, (_, i) => (i === 1500 ? "x".repeat(300) : `w${i}`));
  const unit = await open(makeFolder(bundle({ words: strings(words) })));
  const { texts } = await unit.ask("tensor.window", { of: of("words", "1023::1024"), box: ALL });
  expect(texts).toEqual(["w1023", "w2047", "w3071", "w4095"]);
  const file = await saved(unit, of("words", ":2"), "npy");
  expect(file.toString("latin1")).toMatch(/'\|S300'.*\nw0.{298}w1.{298}$/s);
});

test("a failed check is one notice, however often it is made", async () => {
  const files = bundle({ a: floats([1, 2]), b: floats([3]) });
  const unit = await open(makeFolder({ ...files, [DATA]: flipped(files[DATA], 0) }));
  for (const _ of [1, 2]) {
    await expect(runJob(unit, "checkpoint.check_tensor", { key: "a" })).rejects.toThrow("checksum");
    await expect(runJob(unit, "checkpoint.check_tensor", { key: "b" })).resolves.toEqual({});
  }
  expect(await unit.ask("unit.problems", {})).toMatchObject([{ path: DATA, count: 1 }]);
});
