import { expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { event, makeRuns } from "../support/records.mjs";

/** Each run is a list of [step, value]. */
async function bandOf(runs, { pixels = 100, ...options } = {}) {
  const named = runs.map((points, i) => [
    `run_${i}`,
    points.map(([step, value]) => event.scalar("loss", step, value)),
  ]);
  const units = (await openFolder(makeRuns(Object.fromEntries(named)))).runs;
  const profiles = await Promise.all(
    units.map((run) => run.ask("run.profile", { series: 0, pixels })),
  );
  const band = await units[0].ask("band", { profiles, pixels, ...options });
  return Object.fromEntries(Object.entries(band).map(([key, values]) => [key, [...values]]));
}

const constants = (...values) => values.map((value) => [[0, value]]);

test("the mean has a band of the range, or of one sample standard deviation", async () => {
  expect(await bandOf(constants(1, 2, 6))).toEqual({
    x: [0],
    centre: [3],
    low: [1],
    high: [6],
    runs: [3],
    remaining: [],
  });
  const spread = await bandOf(constants(1, 2, 6), { width: "spread" });
  expect(spread.low[0]).toBeCloseTo(3 - Math.sqrt(7), 12);
  expect(spread.high[0]).toBeCloseTo(3 + Math.sqrt(7), 12);
});

test("the median has a band of the quartiles", async () => {
  const band = await bandOf(constants(1, 2, 4, 100), { centre: "median", width: "spread" });
  expect(band).toMatchObject({ centre: [3], low: [1.75], high: [28] });
});

test("runs with different steps are interpolated, but not extended", async () => {
  const band = await bandOf([
    [
      [0, 0],
      [10, 10],
    ],
    [
      [5, 7],
      [20, 1],
    ],
  ]);
  expect(band).toMatchObject({ x: [0, 5, 10, 20], centre: [0, 6, 7.5, 1], runs: [1, 2, 2, 1] });
});

test("a run is not interpolated across its NaN, which spoils no other run", async () => {
  const band = await bandOf([
    [
      [0, 2],
      [2, Number.NaN],
      [4, 2],
    ],
    [
      [0, 4],
      [1, 4],
      [4, 4],
    ],
  ]);
  expect(band).toMatchObject({ x: [0, 1, 2, 4], centre: [3, 4, 4, 3], runs: [2, 1, 1, 2] });
});

test("a spike within a pixel stays in the band", async () => {
  const run = (spike) =>
    Array.from({ length: 5000 }, (_, step) => [step, step === spike ? 500 : 1]);
  const band = await bandOf([run(1234), run(-1)], { pixels: 10 });
  expect(band.x.length).toBeLessThanOrEqual(10);
  expect(Math.max(...band.high)).toBe(500);
});
