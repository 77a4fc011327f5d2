import { expect, test } from "vitest";
import { belongingTo } from "./related.ts";

const at = (path: string) => ({ origin: "job", path });

test.each([
  [["logs"], ["ckpt/ckpt-1"], ["ckpt/ckpt-1"]],
  [["a/logs", "b/logs"], ["a/ckpt-1", "b/ckpt-1"], ["a/ckpt-1"]],
  [["logs/a", "logs/b"], ["ckpts/a/ckpt-1", "ckpts/b/ckpt-1"], ["ckpts/a/ckpt-1"]],
  [["a/logs", "b/logs"], ["b/ckpt-1"], []],
  [["logs/a", "logs/b"], ["ckpt-1"], []],
  [["out", "out/b"], ["out/ckpt-5", "out/b/ckpt-5"], ["out/ckpt-5"]],
])("the first of the trainings %j, beside %j, has %j", (paths, others, expected) => {
  const trainings = paths.map(at);
  const found = belongingTo(trainings[0] ?? at(""), trainings, others.map(at));
  expect(found.map(({ path }) => path)).toEqual(expected);
});
