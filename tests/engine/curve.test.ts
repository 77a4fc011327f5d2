import { describe, expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { event, makeRuns, START_TIME } from "../support/records.mjs";

/** Gives a function that draws a tag of one run with these records. */
async function drawer(...records) {
  const [{ unit: run }] = (await openFolder(makeRuns({ run: records }))).trainings;
  const { tags } = await run.ask("run.summary", {});
  const idOf = (name) => tags.find(({ tag }) => tag === name)?.series;
  return async ({ x_tag, ...track } = {}, options = {}) => {
    const request = { series: idOf("loss"), x_series: idOf(x_tag), pixels: 1000, ...track };
    const curve = await run.ask("run.curve", { track: request, ...options });
    const { x, values, smoothed } = curve.lines[0].stroke;
    return {
      ...curve,
      ...curve.lines[0],
      x: [...x],
      values: [...values],
      smoothed: [...smoothed],
      restarts: [...curve.restarts],
    };
  };
}

const losses = (values) => values.map((value, step) => event.scalar("loss", step, value));
const steps = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

describe("reduction to pixels", () => {
  const spiky = (step) =>
    ({ 12345: 1000, 20001: -7, 30000: Number.NaN, 40000: -Infinity })[step] ?? 1;

  test("keeps a spike, a dip, a NaN and an infinity among 50,000 points", async () => {
    const curve = await (await drawer(event.scalars("loss", 0, 49_999, spiky)))({ pixels: 20 });
    expect(curve.x.length).toBeLessThan(60);
    for (const step of [0, 12345, 20001, 30000, 40000, 49_999])
      expect(curve.values[curve.x.indexOf(step)]).toBe(spiky(step));
    expect(curve.stats).toEqual({
      count: 50_000,
      last: 1,
      min: -7,
      max: 1000,
      first_nan_step: 30000,
      first_inf_step: 40000,
    });
  });

  test("a zoom gives every point in it, and one beyond each end that is not counted", async () => {
    const draw = await drawer(event.scalars("loss", 0, 49_999, spiky));
    const curve = await draw({ pixels: 20, range: { from: 12340, to: 12344 } });
    expect(curve.x).toEqual(steps(12339, 12345));
    expect(curve.stats).toMatchObject({ count: 5, max: 1, first_nan_step: null });
  });

  test("a log scale keeps the least positive value of a pixel that also holds a zero", async () => {
    const draw = await drawer(losses([5, 0, 0.25, 9, 5]));
    expect((await draw({ pixels: 1 })).values).not.toContain(0.25);
    expect((await draw({ pixels: 1 }, { is_log: true })).values).toContain(0.25);
  });

  test("a log axis of x keeps every early point", async () => {
    const draw = await drawer(event.scalars("loss", 0, 49_999, spiky));
    const curve = await draw({ pixels: 200, is_log_x: true });
    expect(curve.x.slice(0, 10)).toEqual(steps(0, 9));
    expect([curve.x.length < 500, curve.stats.count, curve.stats.max]).toEqual([
      true,
      50_000,
      1000,
    ]);
  });

  test("the typical range leaves out the outer twentieths", async () => {
    const draw = await drawer(event.scalars("loss", 0, 99, (step) => (step === 50 ? 1e6 : step)));
    expect((await draw({}, { with_typical: true })).typical).toEqual({ from: 5, to: 95 });
  });
});

describe("restarts", () => {
  test("steps 0-150 then 100-200 show the second attempt, and the superseded part on request", async () => {
    const draw = await drawer(
      event.scalars("loss", 0, 150, () => 1),
      event.start(100),
      event.scalars("loss", 100, 200, () => 2),
    );
    const curve = await draw({}, { with_superseded: true });
    expect(curve.x).toEqual(steps(0, 200));
    expect(curve.values).toEqual(steps(0, 200).map((step) => (step < 100 ? 1 : 2)));
    expect(curve.restarts).toEqual([100]);
    expect(curve.superseded.map(({ x }) => [...x])).toEqual([steps(100, 150)]);
    expect((await draw()).superseded).toEqual([]);
  });

  test("steps 0-99 and one late write at step 0 show 101 points", async () => {
    const curve = await (
      await drawer(
        event.scalars("loss", 0, 99, () => 1),
        event.scalar("loss", 0, 7),
      )
    )();
    expect(curve.x).toEqual([0, ...steps(0, 99)]);
    expect(curve.values.slice(0, 3)).toEqual([1, 7, 1]);
  });

  test("steps 1, 3 and 2 show three points in order", async () => {
    const curve = await (
      await drawer([1, 3, 2].map((step) => event.scalar("loss", step, step * 10)))
    )();
    expect([curve.x, curve.values]).toEqual([
      [1, 2, 3],
      [10, 20, 30],
    ]);
  });

  test("with purge off, each attempt has a line", async () => {
    const draw = await drawer(
      event.start(0),
      event.scalars("loss", 0, 9, () => 1),
      event.start(5),
      event.scalars("loss", 5, 6, () => 2),
    );
    expect((await draw()).values).toEqual([1, 1, 1, 1, 1, 2, 2]);
    const { lines } = await draw({ purge: false });
    expect(lines.map(({ stroke }) => [...stroke.x])).toEqual([steps(0, 9), [5, 6]]);
    expect([...(await draw({}, { with_superseded: true })).superseded[0].x]).toEqual(steps(5, 9));
  });
});

describe("smoothing", () => {
  test("is the moving average divided by its total weight", async () => {
    const { smoothed, values } = await (await drawer(losses([1, 2, 4])))({ smoothing: 0.5 });
    expect(values).toEqual([1, 2, 4]);
    for (const [i, expected] of [1, 2.5 / 1.5, 5.25 / 1.75].entries())
      expect(smoothed[i]).toBeCloseTo(expected, 12);
  });

  test.each([0.3, 0.6, 0.97])("of %d leaves a constant exactly constant", async (smoothing) => {
    const { smoothed } = await (await drawer(event.scalars("loss", 0, 499, () => 0.1)))({
      smoothing,
    });
    expect(new Set(smoothed)).toEqual(new Set([Math.fround(0.1)]));
  });

  test("passes over a NaN, and does not depend on the zoom", async () => {
    const draw = await drawer(losses([3, Number.NaN, 3, 9, 9, 9]));
    const whole = (await draw({ smoothing: 0.5 })).smoothed;
    expect(whole.slice(0, 3)).toEqual([3, Number.NaN, 3]);
    expect((await draw({ smoothing: 0.5, range: { from: 5, to: 5 } })).smoothed).toEqual(
      whole.slice(4),
    );
  });
});

describe("x axes", () => {
  test("time is counted from the run's first event, or from 1970", async () => {
    const draw = await drawer(
      event.scalar("loss", 0, 1, START_TIME + 30),
      event.scalar("loss", 1, 2, START_TIME + 90),
    );
    expect((await draw({ x_axis: "relative" })).x).toEqual([30, 90]);
    expect((await draw({ x_axis: "wall" })).x).toEqual([START_TIME + 30, START_TIME + 90]);
  });

  test("time never runs backwards, even where steps do", async () => {
    const draw = await drawer(
      event.scalars("loss", 0, 2, () => 1),
      event.scalar("loss", 1, 2, START_TIME + 50),
    );
    expect((await draw({ x_axis: "relative" })).x).toEqual([0, 1, 2, 50]);
  });

  test("another tag gives its latest value, and points before its first are counted", async () => {
    const draw = await drawer(
      losses([9, 8, 7, 6]),
      event.scalar("epoch", 1, 0.5),
      event.scalar("epoch", 3, 1.5),
    );
    expect(await draw({ x_axis: "tag", x_tag: "epoch" })).toMatchObject({
      x: [0.5, 0.5, 1.5],
      values: [8, 7, 6],
      without_x: 1,
    });
    expect(await draw({ x_axis: "tag" })).toMatchObject({ x: [], without_x: 4 });
  });
});
