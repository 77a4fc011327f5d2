import { expect, test } from "vitest";
import { breakOf, restartOf, sequelOf } from "./wording.ts";

const spot = { metric: "loss", line: "", step: 5, x: 5 };
const nan = { value: Number.NaN, first_nan_step: 5, count: 2, points: 10, ends_finite: true };

test.each([
  [{}, {}, "loss is NaN at step 5. It recovers (2 of 10 points)."],
  [
    { line: "writer 2" },
    { ends_finite: false },
    "loss (writer 2) is NaN at step 5. At least one writer does not recover (2 of 10 points).",
  ],
  [
    { x: 105 },
    { count: 10 },
    "loss is NaN at step 5 (position 105 in order of writing). It is never finite.",
  ],
  [
    { metric: "precision" },
    { is_routine: true },
    "precision is NaN at step 5. It recovers (2 of 10 points). " +
      "That is often routine outside losses and gradients.",
  ],
])("a NaN at %j with %j", (place, facts, expected) => {
  const breakdown = { ...nan, ...facts, first: { ...spot, ...place } };
  expect(breakOf(breakdown.first as never, Number.NaN) + sequelOf(breakdown as never)).toBe(
    expected,
  );
});

test.each([
  [42, 99, "Went back to step 42 after step 99, superseding steps 42 to 99."],
  [99, 99, "Went back to step 99 after step 99, superseding that step."],
  [1, 99, "Started again at step 1 after step 99, superseding steps 1 to 99."],
  [100, 99, "Resumed at step 100 after step 99."],
  [42, null, "Restarted at step 42."],
])("a restart at step %d after %s", (step, reached_step, expected) => {
  const training = { attempts: [{ first_step: 1 }] };
  const { act, sequel } = restartOf(
    { resumed: { step }, reached_step } as never,
    training as never,
  );
  expect(act + sequel).toBe(expected);
});
