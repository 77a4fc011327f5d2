import { expect, test } from "vitest";
import { frameOf } from "./frame.ts";
import { paintChart } from "./paint.ts";
import { formatDuration, linearTicks, logTicks } from "./ticks.ts";

const SIZE = { width: 400, height: 200 };
const PALETTE = { grid: "grid", muted: "muted", nan: "nan", inf: "inf" };

/** Draws one line in the colour "run", and returns the strokes of the pen by ink. */
function painted(values, options = {}) {
  const line = {
    label: "",
    colour: "run",
    x: Float64Array.from(values.keys()),
    y: Float64Array.from(values),
  };
  const frame = frameOf({ lines: [line], xName: "step", zoom: null, ...options }, SIZE);
  const marks = {};
  const path = (ink, draw) => {
    const note = (kind) => (left, top) => {
      const key = `${ink.stroke ? "stroke" : "fill"} ${ink.stroke ?? ink.fill} ${kind}`;
      marks[key] = [...(marks[key] ?? []), { x: Math.round(frame.xAt(left)) || 0, top }];
    };
    draw({ moveTo: note("move"), lineTo: note("line"), dot: note("dot") });
  };
  paintChart({ path, text() {}, clipped: (_, draw) => draw() }, frame, [line], PALETTE);
  return { frame, marks, xsOf: (key) => [...new Set(marks[key]?.map(({ x }) => x))] };
}

test("a one-point series is a dot inside the plot", () => {
  const { marks, frame } = painted([5]);
  expect(marks["fill run dot"]).toEqual([{ x: 0, top: (frame.box.top + frame.box.bottom) / 2 }]);
});

test("in a long series, a finite point between NaNs is a dot, and no stroke crosses a NaN", () => {
  const values = Array(100).fill(1).toSpliced(50, 3, Number.NaN, 2, Number.NaN);
  const { xsOf } = painted(values);
  expect(xsOf("fill run dot")).toEqual([51]);
  expect(xsOf("stroke run move")).toEqual([0, 51, 53]);
});

test("NaN and each infinity get a marker, on the side where they lie", () => {
  const { marks, xsOf, frame } = painted([1, Number.NaN, Infinity, -Infinity, 2]);
  expect(xsOf("stroke nan move")).toEqual([1]);
  const [above, below] = marks["fill inf move"];
  expect([above.x, above.top < frame.box.top, below.x, below.top > frame.box.bottom]).toEqual([
    2,
    true,
    3,
    true,
  ]);
});

test("the axis hides nothing by default, and clipped points are marked at the edge", () => {
  const values = [1, 2, 1000, 2, 1];
  expect(painted(values).frame.y.to).toBeGreaterThan(1000);
  expect(painted(values).marks["fill run move"]).toBeUndefined();
  const clipped = painted(values, { clip: { from: 1, to: 2 } });
  expect(clipped.frame.y.to).toBeLessThan(3);
  expect(clipped.xsOf("fill run move")).toEqual([2]);
});

test.each([
  ["an earlier, worse stretch", [12, 6, 2], 12],
  ["a loss that began far higher", [90, 20, 2], 90],
  ["a blow-up", [1.5, 1e4, 1e30], 1.5],
  ["a stretch that is wild from its start", [1e9, 1e9, 1e9], 1],
])("superseded points are on the x axis, and the y axis allows for %s", (_, values, top) => {
  const points = (x, y) => ({ x: Float64Array.from(x), y: Float64Array.from(y) });
  const line = { label: "", colour: "", ...points([0, 1], [1, 0]) };
  const lines = [{ ...line, ghosts: [points([1, 2, 3], values)] }];
  const { x, y } = frameOf({ lines, xName: "step", zoom: null }, SIZE);
  expect(x.to).toBe(3);
  expect(y.to).toBeCloseTo(top * 1.04);
});

test("a log scale gives equal ratios equal room, and marks what is not positive", () => {
  const { frame, xsOf } = painted([1e-6, 0, 1], { isLog: true });
  expect(frame.topOf(1e-6) - frame.topOf(1e-5)).toBeCloseTo(frame.topOf(0.1) - frame.topOf(1), 9);
  expect(xsOf("fill run move")).toEqual([1]);
});

test.each([
  [-Number.MAX_VALUE, Number.MAX_VALUE],
  [5e-324, 1e-323],
  [1e300, 1e300],
  [0, 0],
  [1, 1 + 2 ** -52],
])("values %s and %s both lie in the plot", (...values) => {
  const { frame } = painted(values);
  for (const value of values) {
    expect(frame.topOf(value)).toBeGreaterThanOrEqual(frame.box.top);
    expect(frame.topOf(value)).toBeLessThanOrEqual(frame.box.bottom);
  }
});

test("ticks are round, and have the digits that tell them apart", () => {
  const labels = (ticks) => ticks.map(({ label }) => label).join(" ");
  expect(labels(linearTicks({ from: 0.09, to: 0.41 }, 4))).toBe("0.1 0.2 0.3 0.4");
  expect(labels(linearTicks({ from: 0.99985, to: 1.00005 }, 3))).toBe("0.9999 1");
  expect(labels(linearTicks({ from: 0, to: 100_000 }, 4))).toBe("0 50k 100k");
  expect(labels(logTicks({ from: 0.9e-5, to: 2 }, 6))).toBe("1e-5 0.0001 0.001 0.01 0.1 1");
  expect(labels(logTicks({ from: 0.15, to: 3 }, 6))).toBe("0.2 0.5 1 2");
  expect([0.5, 90, 5400, 90_061].map(formatDuration)).toEqual([
    "0.5s",
    "1m 30s",
    "1h 30m",
    "1d 1h 1m",
  ]);
});

test("limits take the place of the fitted ends, and what lies beyond them is marked", () => {
  const { frame, xsOf } = painted([1, 2, 10, 3], { yLimits: { from: 0, to: 4 } });
  expect([frame.y, frame.topOf(0), frame.topOf(4)]).toEqual([
    { from: 0, to: 4 },
    frame.box.bottom,
    frame.box.top,
  ]);
  expect(xsOf("fill run move")).toEqual([2]);
  const yOf = (options) => painted([1, 2], options).frame.y;
  expect(yOf({ yLimits: { from: 0 } })).toEqual({ from: 0, to: yOf({}).to });
  expect(yOf({ yLimits: { from: 5 } }).to).toBeGreaterThan(5);
  expect(yOf({ yLimits: { from: 3, to: 3 } })).toEqual(yOf({}));
  expect(yOf({ isLog: true, yLimits: { from: 0, to: 30 } })).toEqual({
    from: yOf({ isLog: true }).from,
    to: 30,
  });
});

test("a log scale of x begins at the first positive x, and draws nothing before it", () => {
  const { frame, xsOf } = painted(Array(1001).fill(1), { isLogX: true });
  expect(frame.x).toEqual({ from: 1, to: 1000 });
  expect(frame.leftOf(10) - frame.leftOf(1)).toBeCloseTo(frame.leftOf(1000) - frame.leftOf(100));
  expect(frame.xAt(frame.leftOf(30))).toBeCloseTo(30);
  expect(xsOf("stroke run move")).toEqual([1]);
});

test("room at the foot of the plot stays free of lines", () => {
  const { frame } = painted([0, 1], { footPx: 30 });
  expect(frame.topOf(frame.y.from)).toBeCloseTo(frame.box.bottom - 30);
  expect(frame.topOf(frame.y.to)).toBeCloseTo(frame.box.top);
});
