import { expect, test } from "vitest";
import { compareNames } from "./natural-order.ts";

test.each([
  [["version", "version_2", "version_10", "version_10b"]],
  [["lr_1e-5", "lr_0.003", "lr_0.01", "lr_0.1", "lr_1"]],
  [["alpha", "Beta", "gamma"]],
  [["run_01", "run_1"]],
])("%j is in order", (names) => {
  expect(names.toReversed().sort(compareNames)).toEqual(names);
});
