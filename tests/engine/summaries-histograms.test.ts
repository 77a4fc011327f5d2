import { expect, test } from "vitest";
import { runJob } from "../../web/engine/job.ts";
import { openFolder } from "../support/engine.mjs";
import { event, field, makeRuns, raw } from "../support/records.mjs";
import { logged, summary } from "../support/summaries.mjs";

/** Returns a function that draws the records' first series. */
async function histograms(records) {
  const { trainings } = await openFolder(makeRuns({ run: records }));
  return async (request = {}) => {
    let queries = 0;
    const chart = await runJob(trainings[0].unit, "summary.histograms", request, {
      onStep: () => queries++,
    });
    return { ...chart, queries };
  };
}

const even = (step, from, to, count = 10) => summary.histogram("h", step, [[from, to, count]]);
const rounded = (numbers) => Array.from(numbers, (number: number) => Number(number.toFixed(6)));

test("the axis spans the occupied buckets, and bins share out their counts", async () => {
  const edges = [-1e9, 0, 2, 3, 4, 1e9];
  const buckets = [0, 2, 0, 6, 0].map((count, i) => [edges[i], edges[i + 1], count]);
  const chart = await (await histograms([summary.histogram("h", 3, buckets)]))({ bins: 4 });
  expect(chart.axis).toEqual({ from: 0, to: 4 });
  expect([...chart.shares]).toEqual([0.125, 0.125, 0, 0.75]);
  expect([...chart.sizes]).toEqual([8]);
});

test("percentiles interpolate within a bucket", async () => {
  const chart = await (await histograms([even(0, 0, 100)]))();
  expect(rounded(chart.percentiles)).toEqual([0, 6.68, 15.87, 30.85, 50, 69.15, 84.13, 93.32, 100]);
});

test("a legacy histogram ends at its own least and greatest value", async () => {
  const histo = field.bytes(
    5,
    field.double(1, 0.5),
    field.double(2, 3),
    field.bytes(6, raw(Float64Array.of(0, 1, Number.MAX_VALUE))),
    field.bytes(7, raw(Float64Array.of(0, 1, 1))),
  );
  const chart = await (await histograms([event.value("h", 0, [histo])]))();
  expect(chart.axis).toEqual({ from: 0.5, to: 3 });
  expect(chart.percentiles[4]).toBe(1);
});

test("a step that cannot be drawn is flagged and spoils no other", async () => {
  const draw = await histograms([
    even(0, 0, 1),
    even(1, Number.NaN, Number.NaN),
    even(2, 0, Number.POSITIVE_INFINITY),
    logged("histograms", "h", 3, "string", [1], ["x"]),
    summary.histogram("h", 4, []),
    even(5, 1, 2),
  ]);
  const chart = await draw({ bins: 2 });
  const steps = [chart.nan, chart.infinite, chart.malformed].map((faults) => [...faults.steps]);
  expect(steps).toEqual([[1], [2], [3]]);
  expect(chart).toMatchObject({ count: 6, empty: 1, axis: { from: 0, to: 2 } });
  expect([...chart.shares]).toEqual([1, 0, 0, 1]);
});

test("a constant, and the widest range of doubles, each get a finite axis", async () => {
  const constant = await (await histograms([even(0, 0, 0)]))({ bins: 3 });
  expect(constant.axis).toEqual({ from: -1, to: 1 });
  expect([...constant.shares]).toEqual([0, 1, 0]);
  const widest = await (await histograms([even(0, -1.7e308, 1.7e308)]))({ bins: 2 });
  expect([...widest.shares, widest.percentiles[4]]).toEqual([0.5, 0.5, 0]);
});

test("clipping fits the axis to a typical step", async () => {
  const draw = await histograms([0, 1, 2, 3, 4].map((step) => even(step, 0, step < 4 ? 1 : 1e30)));
  expect((await draw()).axis.to).toBe(1e30);
  expect((await draw({ clip: true })).axis.to).toBeCloseTo(1.3664);
});

test("restarts follow the rules of the scalar charts", async () => {
  const first = [0, 1, 2, 3].map((step) => even(step, 0, 1, 1));
  const draw = await histograms([event.start(0), first, event.start(2), even(2, 0, 1, 7)]);
  expect([...(await draw()).sizes]).toEqual([1, 1, 7]);
  expect([...(await draw({ purge: false })).sizes]).toEqual([1, 1, (1 + 7) / 2, 1]);
});

test("a long series is read in batches, once, and its one spike and one NaN show", async () => {
  const top = (step) => ({ 7777: 50, 12345: Number.NaN })[step] ?? 1;
  const draw = await histograms(Array.from({ length: 20_000 }, (_, i) => even(i, 0, top(i))));
  const chart = await draw({ slices: 100, bins: 0 });
  expect(chart.queries).toBeGreaterThan(10);
  expect(chart.sizes).toHaveLength(100);
  expect(chart.merged.reduce((sum, count) => sum + count)).toBe(19_999);
  expect(chart.percentiles[38 * 9 + 8]).toBe(50);
  expect([...chart.nan.steps]).toEqual([12345]);

  const ridges = await draw({ slices: 3, merge: false, steps: { from: 7776, to: 7780 } });
  expect(ridges.queries).toBe(1);
  expect([...ridges.first_steps]).toEqual([7776, 7778, 7780]);
});

test("in a long series, fine buckets keep their percentiles and nearly their shape", async () => {
  const buckets = Array.from({ length: 200 }, (_, i) => [i, i + 1, i < 100 ? 3 : 1]);
  const rest = Array.from({ length: 2001 }, (_, i) => even(i + 1, 0, 1));
  const draw = await histograms([summary.histogram("h", 0, buckets), rest]);
  const chart = await draw({ bins: 2, steps: { from: 0, to: 0 } });
  expect(chart.percentiles[4]).toBeCloseTo(200 / 3, 9);
  expect(Math.abs(chart.shares[0] - 0.75)).toBeLessThan(1 / 48);
});
