import { expect, test } from "vitest";
import { runJob } from "../../web/engine/job.ts";
import { openFolder } from "../support/engine.mjs";
import { event, field, makeRuns, metadata, tensor } from "../support/records.mjs";
import { logged, png, summary, wav } from "../support/summaries.mjs";

const openRun = async (...records) => (await openFolder(makeRuns({ run: records }))).runs[0];
const at = (point, series = 0) => ({ series, point });

test("the steps around a step are those of any of the series", async () => {
  const run = await openRun(
    [0, 10, 20].map((step) => summary.text("a", step, "")),
    summary.text("b", 12, ""),
  );
  expect(await run.ask("summary.steps", { series: [0, 1], step: 10 })).toEqual({
    first: 0,
    last: 20,
    previous: 0,
    next: 12,
    is_logged: true,
  });
});

test("points are listed backwards from a step, with every write of a step", async () => {
  const run = await openRun([5, 7, 7, 9].map((step) => summary.text("a", step, "")));
  const list = await run.ask("summary.points", { step: 8, count: 9 });
  expect(list.points.map(({ point }) => point)).toEqual([2, 1, 0]);
  expect(list).toMatchObject({ total: 3, repeats: 2 });
  expect(await run.ask("summary.points", { step: 4 })).toMatchObject({ points: [], first_step: 5 });
});

test("images come a page at a time, typed by their content", async () => {
  const files = [png(1, 1), Buffer.from([0xff, 0xd8, 0xff]), "<svg/>", "<html>", "GIF89a"];
  const run = await openRun(summary.images("i", 0, ...files), summary.text("i", 1, "no image"));
  const page = await run.ask("summary.images", { of: at(0), count: 4 });
  expect(page.files.map(({ type }) => type)).toEqual([
    "image/png",
    "image/jpeg",
    "image/svg+xml",
    "",
  ]);
  expect(Buffer.from(page.files[0].content)).toEqual(png(1, 1));
  const last = await run.ask("summary.images", { of: at(0), first: 40, count: 4 });
  expect(last).toMatchObject({ total: 5, first: 4, files: [{ extension: "gif" }] });
  await expect(run.ask("summary.images", { of: at(1) })).rejects.toThrow(
    "This value is string [], and not a list of a width, a height and encoded images.",
  );
});

test("a clip has its format and its waveform, however it is cut", async () => {
  const clip = wav([0, 16384, -32768]);
  const cuts = Array.from({ length: clip.length }, (_, size) => clip.subarray(0, size));
  const run = await openRun(summary.audio("a", 0, clip, ...cuts));
  const { files } = await run.ask("summary.audio", { of: at(0), count: 64 });
  expect(files[0].waveform).toMatchObject({ sample_rate: 8000, channels: 1, frames: 3 });
  expect([...files[0].waveform.highs]).toEqual([0, 0.5, -1]);
  expect(files.at(-1).waveform.frames).toBe(2);
  expect(files[20].waveform).toBeNull();
});

test("pages of text join to the whole, and are cut between characters", async () => {
  const long = "€".repeat(90_000);
  const run = await openRun(logged("text", "t", 0, "string", [2], ["first", long]));
  const pages = [];
  for (let from = {}; from; from = pages.at(-1).next) {
    pages.push(await run.ask("summary.text", { of: at(0), from }));
  }
  expect(pages).toHaveLength(4);
  expect(pages.flatMap(({ cells }) => cells).join("")).toBe(`first${long}`);
});

test("a PR curve leaves out thresholds with no positives, and sums itself up", async () => {
  const counts = [
    [4, 4, 0, 0],
    [3, 1, 3, 1],
    [0, 0, 4, 4],
  ];
  const run = await openRun(summary.prCurve("pr", 0, counts));
  const curve = await run.ask("summary.pr_curve", at(0));
  expect(curve.points).toMatchObject([
    { threshold: 0, precision: 0.5, recall: 1 },
    { threshold: 0.5, precision: 0.75, recall: 0.75, true_negatives: 3, false_negatives: 1 },
  ]);
  expect(curve.average_precision).toBe(0.75 * 0.75 + 0.25 * 0.5);
  expect(curve.best_f1).toMatchObject({ threshold: 0.5, f1: 0.75 });
});

const triples = (...numbers) => numbers.flatMap((_, i) => (i % 3 ? [] : [numbers.slice(i, i + 3)]));

test("a mesh joins the parts of its step, and leaves out what cannot be drawn", async () => {
  const VERTEX = [triples(0, 0, 0, 4, 0, 0, 2, 0, 0, Number.NaN, 0, 0)];
  const run = await openRun(
    summary.mesh("m", 0, {
      VERTEX,
      FACE: [triples(0, 1, 2, 0, 1, 3, 0, 1, 4, -1, 0, 0)],
      COLOR: [triples(255, 0, 0, 0, 300, 0, 0, 0, 9, 0, 0, 0)],
    }),
    summary.mesh("m", 1, { VERTEX }),
  );
  const mesh = await run.ask("summary.mesh", { of: at(0) });
  expect(mesh).toMatchObject({ faces: 1, bad_vertices: 1, bad_faces: 2, high: [4, 0, 0] });
  expect([...new Float32Array(mesh.positions.buffer, 0, 6)]).toEqual([-1, 0, 0, 1, 0, 0]);
  expect([...mesh.colours.subarray(0, 9)]).toEqual([255, 0, 0, 0, 255, 0, 0, 0, 9]);
  const cloud = await run.ask("summary.mesh", { of: at(1) });
  expect([cloud.faces, cloud.colours.length]).toEqual([0, 0]);
  expect([...new Uint32Array(cloud.indices.buffer)]).toEqual([0, 1, 2]);
});

test("the parts of a mesh are told by their metadata, whatever their tags", async () => {
  const part = (name, type, numbers) =>
    event.value(`${name}_${type}`, 0, [
      metadata("mesh", field.bytes(2, name), field.int(3, type)),
      field.bytes(8, ...tensor("float32", [1, numbers.length / 3, 3], Float32Array.from(numbers))),
    ]);
  const corners = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  const run = await openRun(
    part("cloud", 1, corners),
    part("a", 1, corners),
    part("a", 2, [0, 1, 2]),
    part("a", 3, Array(9).fill(7)),
  );
  const { tags } = await run.ask("run.summary", {});
  expect(tags.filter((tag) => tag.holds_vertices).map(({ tag }) => tag)).toEqual([
    "cloud_1",
    "a_1",
  ]);
  const mesh = await run.ask("summary.mesh", { of: { series: 1, point: 0 } });
  expect([mesh.faces, mesh.colours[0]]).toEqual([1, 7]);
  expect((await run.ask("summary.mesh", { of: { series: 0, point: 0 } })).faces).toBe(0);
});

test("each write of a step, and each member of a batch, has its own colours", async () => {
  const write = (grey) =>
    summary.mesh("m", 0, {
      VERTEX: [triples(0, 0, 0), triples(1, 1, 1)],
      COLOR: [triples(grey, 0, 0), triples(grey + 1, 0, 0)],
    });
  const run = await openRun(write(10), write(20));
  const redOf = async (point, member) =>
    (await run.ask("summary.mesh", { of: at(point), member })).colours[0];
  expect([await redOf(0, 0), await redOf(0, 1), await redOf(1, 9)]).toEqual([10, 11, 21]);
});

test("the tensor viewer reads any point, also one that is kept as a number", async () => {
  const half = field.bytes(8, field.int(1, 19), field.int(13, 0xc100));
  const run = await openRun(
    logged("mine", "t", 0, "int32", [2, 2], [1, 2, 3, 4]),
    logged("mine", "t", 1, "int32", [], [-7]),
    event.value("t", 2, [metadata("mine"), half]),
  );
  const found = [];
  for (const point of [0, 1, 2]) {
    const tensor = { summary: at(point) };
    const { dtype, shape } = await run.ask("tensor.layout", { tensor });
    found.push([dtype, shape, (await runJob(run, "tensor.statistics", tensor)).mean]);
  }
  expect(found).toEqual([
    ["int32", [2, 2], 2.5],
    ["int32", [], -7],
    ["float16", [], -2.5],
  ]);
  await expect(run.ask("tensor.layout", { tensor: { summary: at(3) } })).rejects.toThrow("point");
});
