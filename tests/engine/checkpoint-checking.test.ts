import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { diffCheckpoints } from "../../web/engine/checkpoint-diff.ts";
import { scanCheckpoint } from "../../web/engine/checkpoint-health.ts";
import { plainCheckpoint } from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const EXPECTED = JSON.parse(readFileSync("tests/fixtures/comparisons/expected.json", "utf8"));
const DATA = "c.data-00000-of-00001";

/** Each in an engine of its own. */
const open = async (path) => (await openFolder(path)).checkpoints[0];
const openMade = (tensors) => open(makeFolder(plainCheckpoint("c", tensors)));
const keyed = ({ tensors }) => Object.fromEntries(tensors.map((tensor) => [tensor.key, tensor]));
const near = (figures) =>
  Object.fromEntries(Object.entries(figures).map(([name, n]) => [name, expect.closeTo(n, 12)]));

test("the scan gives NumPy's figures, and the worst tensor first", async () => {
  const health = await scanCheckpoint(await open("tests/fixtures/comparisons/after"));
  for (const [key, figures] of Object.entries(EXPECTED.figures)) {
    expect(keyed(health)[key], key).toMatchObject(near(figures));
  }
  expect(health.tensors[0]).toMatchObject({ key: "diverged", status: "nan", nan: 1, pos_inf: 1 });
  expect(keyed(health).empty).toMatchObject({ status: "healthy", mean: null });
  expect(health.isHealthy).toBe(false);
});

test("a tensor of zeros is named, and is no fault", async () => {
  const health = await scanCheckpoint(await open("tests/fixtures/comparisons/before"));
  expect(health).toMatchObject({ isHealthy: true, counts: { all_zero: 1, healthy: 15 } });
  expect(health.tensors[0]).toMatchObject({ key: "bias", status: "all_zero", zeros: 5 });
});

test.each(["sliced", "sharded", "state"])("%s is healthy and equals itself", async (name) => {
  const path = `tests/fixtures/checkpoints/${name}`;
  const [one, other] = [await open(path), await open(path)];
  const health = await scanCheckpoint(one);
  expect(health.isHealthy).toBe(true);
  expect((await diffCheckpoints(one, other)).counts.same).toBe(health.tensors.length);
});

test("a tensor cut along its columns is compared in the order of the whole", async () => {
  const columns = Float32Array.from({ length: 28 }, (_, i) => (i === 12 ? 20 : i));
  const whole = await openMade({ "net/columns": [[4, 7], columns] });
  const diff = await diffCheckpoints(await open("tests/fixtures/checkpoints/sliced"), whole);
  expect(keyed(diff)["net/columns"]).toMatchObject({ changed_elements: 1, max_abs_diff: 8 });
});

test("a comparison names each kind of change, with NumPy's figures", async () => {
  const diff = await diffCheckpoints(
    await open("tests/fixtures/comparisons/before"),
    await open("tests/fixtures/comparisons/after"),
  );
  const changes = keyed(diff);
  for (const [key, figures] of Object.entries(EXPECTED.differences)) {
    expect(changes[key], key).toMatchObject(near(figures));
  }
  const having = (wanted) => diff.tensors.filter(({ status }) => status === wanted);
  const keys = (status) => having(status).map(({ key }) => key);
  expect(["removed", "added", "reshaped", "retyped", "same"].map(keys)).toEqual([
    ["dropped"],
    ["newcomer"],
    ["head/kernel"],
    ["cast"],
    ["brain", "empty", "frozen"],
  ]);
  expect(keys("changed").join(" ")).toBe("diverged bias shaken half nudged step vocabulary");
  expect(Object.fromEntries(having("renamed").map(({ before, key }) => [before.key, key]))).toEqual(
    {
      "stem/filter": "backbone/weights",
      "block/1/gamma": "encoder/block/1/gamma",
      "block/2/gamma": "encoder/block/2/gamma",
    },
  );
  expect(changes.bias.relative_change).toBe(Number.POSITIVE_INFINITY);
  expect(changes.diverged.became_non_finite).toBe(2);
  expect(changes.step).toMatchObject({ changed_elements: 1, max_abs_diff: 1 });
  expect(changes.vocabulary).toMatchObject({ changed_elements: 1, max_abs_diff: null });
});

test("thousands of look-alikes are renamed in order", async () => {
  const layers = (stem) =>
    Object.fromEntries(
      Array.from({ length: 2500 }, (_, i) => [`${stem}/${i}/bias`, new Float32Array(4)]),
    );
  const { tensors } = await diffCheckpoints(
    await openMade(layers("a")),
    await openMade(layers("b")),
  );
  expect(tensors.map(({ before }) => before?.key)).toEqual(
    tensors.map(({ key }) => `a${key.slice(1)}`),
  );
});

test("a tensor of many blocks keeps its figures and its checksum from block to block", async () => {
  const size = 2_500_000;
  const [old, now] = [new Float32Array(size).fill(2), new Float32Array(size).fill(2)];
  now[1] = 5;
  now[size - 1] = -2;
  const small = Float32Array.of(1);
  const files = plainCheckpoint("c", { a: small, big: now, z: small });
  const before = await openMade({ a: small, big: old, z: small });
  const diff = await diffCheckpoints(before, await open(makeFolder(files)));
  expect(diff.counts).toMatchObject({ changed: 1, same: 2 });
  expect(keyed(diff).big).toMatchObject(
    near({ changed_elements: 2, max_abs_diff: 4, relative_change: 5 / (2 * Math.sqrt(size)) }),
  );

  files[DATA][100] ^= 1;
  const damaged = await open(makeFolder(files));
  for (const pair of [
    [before, damaged],
    [damaged, before],
  ]) {
    const found = await diffCheckpoints(...pair);
    expect(found.counts).toMatchObject({ unreadable: 1, same: 2 });
    expect(found.tensors[0]).toMatchObject({
      max_abs_diff: null,
      problem: { code: "bad_checksum" },
    });
  }
  expect(keyed(await scanCheckpoint(damaged))).toMatchObject({
    big: { status: "bad_checksum", min: -2, max: 5 },
    z: { status: "healthy" },
  });
});

test("a scan of many steps can be cancelled, and two can run at once", async () => {
  const names = Array.from({ length: 4500 }, (_, i) => [`t${i}`, Float32Array.of(i)]);
  const unit = await openMade(Object.fromEntries(names));
  const cancelling = new AbortController();
  const heard = [];
  const onProgress = (progress) => heard.push(progress) && cancelling.abort();
  await expect(scanCheckpoint(unit, { signal: cancelling.signal, onProgress })).rejects.toThrow();
  expect(heard).toEqual([{ bytesDone: 8000, bytes: 18000 }]);
  for (const { counts } of await Promise.all([scanCheckpoint(unit), scanCheckpoint(unit)])) {
    expect(counts).toMatchObject({ all_zero: 1, healthy: 4499 });
  }
});
