import { expect, test } from "vitest";
import { matcherOf, patternOf } from "./patterns.ts";

test("a filter matches as a regular expression or as plain text, in either case", () => {
  const kept = (filter) => ["train/Loss", "eval/loss", "lr (decay)"].filter(matcherOf(filter));
  expect(kept("")).toHaveLength(3);
  expect(kept("^(train|eval)/loss$")).toEqual(["train/Loss", "eval/loss"]);
  expect(kept("lr (dec")).toEqual(["lr (decay)"]);
});

test.each([
  "(a+)+$",
  "(?:a|aa)*b",
  "((a*)b?)*c",
  "(.*a){20}",
  ".*.*.*.*.*.*x",
  "a*a*a*a*a*a*b",
  "(((a+)))+$",
])("%s could freeze the page, and is refused", (pattern) => {
  expect(patternOf(pattern)).toBeNull();
});

test.each(["(.*)_seed\\d+", "lr=([^,]+),.*", "(train|eval)/.*loss", "(ab)+"])(
  "%s is accepted",
  (pattern) => {
    expect(patternOf(pattern)).toBeInstanceOf(RegExp);
  },
);
