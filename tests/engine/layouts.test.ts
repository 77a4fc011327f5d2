import { expect, test } from "vitest";
import { Embedding } from "../../web/engine/embedding.ts";
import { openFolder } from "../support/engine.mjs";
import { neighboursKept, rings } from "../support/layouts.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";

async function embeddingOf(points, normalises = false) {
  const file = safetensors({ points: f32(points.flat(), [points.length, points[0].length]) });
  const { units } = await openFolder(makeFolder({ "model.safetensors": file }));
  return new Embedding(units[0], { source: { name: "points", shape: [] }, normalises });
}

async function layOut(points, method, { normalises = false, is_flat = true } = {}) {
  const steps = [];
  const settings = { method, neighbours: method === "umap" ? 15 : 30, is_flat };
  await (await embeddingOf(points, normalises)).layOut(settings, (step) => steps.push(step));
  return { ...steps.at(-1), steps };
}

// The figures are those that tests/evaluation/layouts.py prints for umap-learn and scikit-learn.
test.each([
  ["umap", 0.821],
  ["tsne", 0.872],
])("%s keeps neighbours as well as its reference, and shows its progress", async (method, kept) => {
  const { places, steps, isExact } = await layOut(rings(), method);
  expect(neighboursKept(rings(), places)).toBeGreaterThan(kept - 0.02);
  const shares = steps.filter(({ isMoving }) => isMoving).map(({ share }) => share);
  expect([shares.at(-1), isExact]).toEqual([1, true]);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(new Set(steps.map((step) => step.places)).size).toBeGreaterThan(5);
});

test("too many points to compare them all still find their neighbours", async () => {
  const grid = Array.from({ length: 101 * 101 }, (_, i) => [i % 101, Math.floor(i / 101)]);
  const { places, isExact } = await layOut(grid, "umap");
  expect(isExact).toBe(false);
  expect(neighboursKept(grid, places, 199)).toBeGreaterThan(0.6);
});

const same = (count, point) => Array.from({ length: count }, () => point);
const CASES = {
  "one point": [[1, 2]],
  "two points": [
    [1, 2],
    [3, 4],
  ],
  "points in one place": same(40, [1, 2]),
  "huge and tiny values": [...same(20, [3e38, -3e38]), ...same(20, [1e-40, 0]), [0, 0], [1, 2]],
};

test.each(
  Object.keys(CASES).flatMap((name) => [
    ["umap", name],
    ["tsne", name],
  ]),
)("%s places %s within the unit ball, and leaves out a NaN", async (method, name) => {
  const { places } = await layOut([[NaN, 1], ...CASES[name]], method, { is_flat: false });
  expect([...places.subarray(0, 3)]).toEqual([NaN, NaN, NaN]);
  expect(places.subarray(3).filter((at) => !(Math.abs(at) < 1.001))).toHaveLength(0);
});

test("with unit length, layouts and Euclidean distances see only directions", async () => {
  const points = rings().slice(0, 200);
  const scaled = points.map((point, i) => point.map((at) => at * 2 ** (i % 9)));
  const laidOut = async (all) => (await layOut(all, "umap", { normalises: true })).places;
  expect(await laidOut(scaled)).toEqual(await laidOut(points));
  const embedding = await embeddingOf(
    [
      [1, 0],
      [0, 1],
      [300, 400],
    ],
    true,
  );
  expect(await embedding.nearest(0, "euclidean", 2)).toEqual([
    { point: 2, distance: expect.closeTo(Math.hypot(0.4, 0.8), 6) },
    { point: 1, distance: expect.closeTo(Math.SQRT2, 6) },
  ]);
});
