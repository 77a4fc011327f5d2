import { expect, test } from "vitest";
import { placesOnChart, savesOfTraining } from "./checkpoint-places.ts";

type Case = [
  string,
  Partial<Record<"step" | "epoch" | "counter", number[]>>,
  [number, number, number],
  (number | null)[],
];
const NONE = [null, null, null];

test.each<Case>([
  ["steps", { step: [5, 10, 15] }, [1, 17, 1], [5, 10, 15]],
  [
    "steps that are logged now and then",
    { step: [500, 1000, 1500] },
    [49, 1499, 50],
    [500, 1000, 1500],
  ],
  [
    "steps, of a job that stopped saving",
    { counter: [100, 150, 200] },
    [0, 300, 1],
    [100, 150, 200],
  ],
  ["steps that began again", { counter: [900, 100, 200] }, [0, 250, 10], [null, 100, 200]],
  ["steps, where the chart counts tokens", { step: [5, 10, 15] }, [512, 7680, 512], NONE],
  ["steps, where the chart counts half batches", { step: [5, 10, 15] }, [1, 30, 1], NONE],
  [
    "epochs from 1 on Keras's chart",
    { step: [40, 80, 120], counter: [1, 2, 3] },
    [0, 2, 1],
    [0, 1, 2],
  ],
  ["epochs from 0", { epoch: [0, 1, 2] }, [0, 2, 1], [0, 1, 2]],
  ["epochs from 1 on both sides", { epoch: [7, 8, 9] }, [1, 9, 1], [7, 8, 9]],
  ["epochs from 0 or from 1", { epoch: [7, 8, 9] }, [0, 9, 1], NONE],
  ["epochs, where the chart counts steps", { epoch: [10, 20, 30] }, [0, 2999, 1], NONE],
  ["saves", { counter: [1, 2, 3] }, [0, 299, 1], NONE],
])("checkpoints that count %s", (_, counts, [first, last, interval], places) => {
  const series = [0, 1, 2].map((i) => ({
    step: counts.step?.[i] ?? null,
    epoch: counts.epoch?.[i] ?? null,
    counter: counts.counter?.[i] ?? null,
  }));
  expect(placesOnChart(series, { first, last, interval })).toEqual(places);
});

test("checkpoints go with a training only if no other is as likely", () => {
  expect(savesOfTraining("logs", ["logs"], ["ckpts"])).toBe("ckpts");
  expect(savesOfTraining("b/logs", ["a/logs", "b/logs"], ["ckpts/a", "ckpts/b"])).toBe("ckpts/b");
  expect(savesOfTraining("a/logs", ["a/logs", "b/logs"], ["ckpts/b"])).toBeUndefined();
  expect(savesOfTraining("a/logs", ["a/logs", "b/logs"], ["ckpts"])).toBeUndefined();
  expect(savesOfTraining("logs", ["logs"], ["ckpts/a", "ckpts/b"])).toBeUndefined();
});
