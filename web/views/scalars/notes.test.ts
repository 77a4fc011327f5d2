import { expect, test } from "vitest";
import { notesOf, xNamesOf } from "./notes.ts";

function source(name: string, superseded = 0, is_text = false) {
  const training = { name, source: { summary: { logs: [{ is_text }] } } };
  return { superseded, run: { training, part: { logs: [0] } } };
}

const entry = (sources: unknown[], more = {}) =>
  ({ sources, order: "steps", withoutX: 0, line: { x: [0] }, ...more }) as never;

const settings = (axis = "step", more = {}) =>
  ({
    axis: { axis, name: axis },
    purge: true,
    showsSuperseded: true,
    centre: "mean",
    ...more,
  }) as never;

const textsOf = (...args: Parameters<typeof notesOf>) => notesOf(...args).map(({ text }) => text);

test("superseded points are counted once for a run, however many lines it has", () => {
  const [a, b] = [source("a", 3), source("b", 4)];
  const entries = [entry([a]), entry([a]), entry([b]), entry([source("c")])];
  expect(textsOf(entries, settings())).toEqual([
    "7 superseded points of a and b are drawn faintly, and not counted.",
  ]);
  expect(textsOf(entries, settings("step", { purge: false }))).toEqual([
    "7 superseded points of a and b are counted like any other.",
  ]);
  expect(textsOf([entry([source("c")])], settings())).toEqual([]);
});

test("a group says what its mean leaves out", () => {
  expect(textsOf([entry([source("a", 1), source("b")])], settings())).toEqual([
    "1 superseded point of a is left out of the mean.",
  ]);
});

test("on a time axis, a text log's points are not said to be drawn", () => {
  const entries = [entry([source("a", 2, true)], { withoutX: 9 }), entry([source("b", 3)])];
  expect(textsOf(entries, settings("wall"))).toEqual([
    "Text logs have no wall times, so 9 points of a are not drawn.",
    "3 superseded points of b are part of the line, but not counted.",
  ]);
});

test("the axis is called steps only if every line is drawn by step", () => {
  const [plain, stepless] = [entry([source("a")]), entry([source("b")], { order: "one_step" })];
  expect(
    [[plain], [stepless], [plain, stepless]].map((some) => xNamesOf(some, settings()).xName),
  ).toEqual(["step", "order of writing", "step, or order of writing"]);
  expect(textsOf([plain, stepless], settings())).toEqual([
    "The steps of b are all the same, as when none is given. So there x counts points in order of writing.",
  ]);
});
