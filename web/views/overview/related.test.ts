import { expect, test } from "vitest";
import { belongingTo } from "./related.ts";

const at = (name: string) => ({ origin: "job", unit: { plan: { name } } });

test.each([
  [["logs/train", "logs/validation"], ["ckpt/ckpt-1"], ["ckpt/ckpt-1"]],
  [["a/logs", "b/logs"], ["a/ckpt-1", "b/ckpt-1"], ["a/ckpt-1"]],
  [["logs/a", "logs/b"], ["ckpts/a/ckpt-1", "ckpts/b/ckpt-1"], ["ckpts/a/ckpt-1"]],
  [["a/logs", "b/logs"], ["b/ckpt-1"], []],
  [["out/a", "out/b"], ["out/a/checkpoint-5", "out/b/checkpoint-5"], ["out/a/checkpoint-5"]],
])("the first of the runs %j, beside %j, has %j", (runs, others, expected) => {
  const found = belongingTo(at(runs[0] ?? ""), runs.map(at), others.map(at));
  expect(found.map(({ unit }) => unit.plan.name)).toEqual(expected);
});
