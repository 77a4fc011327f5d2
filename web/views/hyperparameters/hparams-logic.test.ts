import { expect, test } from "vitest";
import { compareCells, hparamCell } from "./cells.ts";
import { parseCondition } from "./conditions.ts";
import { usualMetrics } from "./metrics.ts";
import { Scale } from "./scale.ts";

const cell = (value) =>
  value === undefined
    ? undefined
    : hparamCell({
        text: String(value),
        number: typeof value === "number" ? value : null,
      });

const passing = (condition, values) => values.filter((v) => parseCondition(condition)(cell(v)));

test("declared metrics come first, then held-out ones, and bookkeeping only as a last resort", () => {
  const names = ["epoch", "hp_metric", "train_loss", "val_loss", "x"].map((name) => ({
    name,
    trials: 1,
    is_result: name.endsWith("loss"),
  }));
  expect(usualMetrics(names, [])).toEqual(["val_loss", "train_loss"]);
  expect(usualMetrics(names, ["x"])).toEqual(["x", "val_loss", "train_loss"]);
  expect(usualMetrics(names.slice(0, 2), [])).toEqual(["epoch"]);
});

test("runs are first compared by a metric that most of them have", () => {
  const metrics = Object.entries({ test_acc: 1, "train/train_loss": 2, val_acc: 2 }).map(
    ([name, trials]) => ({ name, trials, is_result: true }),
  );
  expect(usualMetrics(metrics, [])).toEqual(["val_acc", "test_acc"]);
});

test("NaN and missing values sort last in both directions", () => {
  const values = [undefined, "v10", NaN, 10, "v2", 9];
  const sorted = (direction) =>
    values
      .map(cell)
      .map((c) => ({ c }))
      .sort((a, b) => compareCells(a.c, b.c, direction))
      .map(({ c }) => c?.text);
  expect(sorted(1)).toEqual(["9", "10", "v2", "v10", "NaN", undefined]);
  expect(sorted(-1)).toEqual(["10", "9", "v10", "v2", "NaN", undefined]);
});

test.each([
  ["1", [1]],
  ["<1", [-2, 0.001]],
  [">=1", [1, 10]],
  ["1e-3..1", [0.001, 1]],
  ["..0", [-2]],
  ["ADAM", ["adam", "adamw"]],
  ['"adam"', ["adam"]],
  ['10, "a, b", -', [10, "a, b", undefined]],
  ["nan", [NaN]],
  ["!a, -, <5", [10]],
])("the condition %s", (condition, expected) => {
  const values = [-2, 0.001, 1, 10, NaN, "adam", "adamw", "a, b", undefined];
  expect(passing(condition, values)).toEqual(expected);
});

test("an unfinished condition filters nothing", () => {
  expect(["", " ", "<", ">=", "!", ","].map(parseCondition)).toEqual(Array(6).fill(null));
});

test("an axis is logarithmic for a wide range, with slots below for what is not a number", () => {
  const cells = [undefined, "None", 1e-4, 1e-3, 1e-2].map(cell);
  const scale = new Scale(cells);
  const places = cells.map((one) => Number(scale.place(one).toFixed(2)));
  expect(places).toEqual([0, 0.11, 0.22, 0.61, 1]);
  expect(new Scale([1, 250, 500, 750, 1000].map(cell)).isLog).toBe(false);
  expect(new Scale(cells, false).isLog).toBe(false);
  expect(new Scale([cell(0), cell(1000)], true).isLog).toBe(false);
});

test("a brush becomes a condition for exactly the values under it", () => {
  const values = [undefined, 'a,"b', -1e308, -0.123456, 0, 0.12345678, 0.12345679, 1e308];
  for (const some of [values, values.slice(3, 7)]) {
    const scale = new Scale(some.map(cell));
    const places = some.map((value) => scale.place(cell(value)));
    for (const from of places) {
      for (const to of places.filter((place) => place >= from)) {
        const under = some.filter((_, i) => places[i] >= from && places[i] <= to);
        expect(passing(scale.conditionBetween(from, to), some)).toEqual(under);
      }
    }
  }
});
