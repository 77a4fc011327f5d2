import { expect, test } from "vitest";
import {
  checkpointBefore,
  describeCheckpoint,
  type Saved,
  trainerSaves,
} from "./checkpoint-before.ts";

/** From names that end in their counter, on a curve from step 0. */
async function told(paths: string[], soundStep: number | null, last: number) {
  const series = paths.map((path) => {
    const counts = { step: null, epoch: null, counters: [Number(path.split("-")[1])] };
    return { path, name: path, summary: { series: counts, progress: counts } } as unknown as Saved;
  });
  const found = await checkpointBefore(
    { ofTrainer: [], series: [series] },
    { soundStep, steps: { first: 0, last, interval: 1 } },
    ({ path }) => (path.startsWith("bad") ? "bad" : "unscanned"),
  );
  return found && describeCheckpoint(found, "path" in found ? found.path : "");
}

test.each([
  ["steps", ["c-100", "c-200", "c-300"], 250, 300, /^c-200, of step 200. .* not been scanned/],
  ["epochs beside steps", ["c-1", "c-2", "c-3"], 50, 300, /^Unknown/],
  ["steps beside epochs", ["c-100", "c-200"], 5, 9, /^Unknown/],
  ["updates beside twice as many batches", ["c-250", "c-500"], 300, 999, /^Unknown/],
  ["saves of the epochs that improved", ["c-10", "c-11", "c-12"], 11, 15, /^Unknown/],
  ["epochs from 1 beside epochs from 0", ["c-1", "c-2", "c-3"], 1, 2, /^c-2, of step 1/],
  [
    "steps that came too late",
    ["c-200", "c-300"],
    150,
    300,
    /^None: the last sound step is 150, .* is c-200/,
  ],
  ["steps of a run that was never sound", ["c-0", "c-300"], null, 300, /^None/],
  ["steps, of which one is bad", ["c-100", "bad-200", "c-300"], 250, 300, /^c-100,/],
])("checkpoints that count %s", async (_, paths, soundStep, last, expected) => {
  expect(await told(paths, soundStep, last)).toMatch(expected);
});

test("a Trainer's folders count without weights, and only for their own training", () => {
  const paths = ["a/checkpoint-5", "a/b/checkpoint-6", "ab/checkpoint-7"];
  expect(
    trainerSaves(
      "a",
      paths.map((path) => `${path}/trainer_state.json`),
      [],
    ),
  ).toEqual([{ path: "a/checkpoint-5", step: 5, checkpoint: undefined }]);
});
