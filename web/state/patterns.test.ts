import { expect, test } from "vitest";
import { isRefusedPattern, matcherOf, patternOf } from "./patterns.ts";

test("a filter matches as a regular expression or as plain text, in either case", () => {
  const kept = (filter) => ["train/Loss", "eval/loss", "lr (decay)"].filter(matcherOf(filter));
  expect(kept("")).toHaveLength(3);
  expect(kept("^(train|eval)/loss$")).toEqual(["train/Loss", "eval/loss"]);
  expect(kept("lr (dec")).toEqual(["lr (decay)"]);
});

test.each([
  "(a+)+b",
  "(?:a|aa)*b",
  "((a*)c?)*b",
  "(.*a){20}b",
  ".*.*.*.*.*.*b",
  "a*a*a*a*a*a*b",
  "(((a+)))+b",
  `${"a?".repeat(40)}b`,
])("%s would take the browser hours, and is matched all the same", (source) => {
  for (const flags of ["i", "y"] as const) {
    for (const text of ["a".repeat(40), "a".repeat(400)]) {
      expect(patternOf(source, flags).test(text)).toBe(false);
    }
    expect(patternOf(source, flags).test(`${"a".repeat(40)}b`)).toBe(true);
  }
});

test.each([
  "(.*)_seed\\d+",
  "lr=([^,]+),.*",
  "(train|eval)/.*loss",
  "(ab)+",
  "^(?!.*(a|b|c|d|e|f|g|h))",
])("%s is accepted", (pattern) => {
  expect(patternOf(pattern)).toBeInstanceOf(RegExp);
});

test("a pattern that is accepted ends, on a text that would take the browser hours", () => {
  expect(patternOf(".*.*.*.*x").test("a".repeat(4000))).toBe(false);
  expect(patternOf("a*a*a*a*b", "y").test("a".repeat(4000))).toBe(false);
  expect(patternOf(".*.*.*.*x").test(`${"a".repeat(4000)}X`)).toBe(true);
});

test.each([
  String.raw`(a*)(a*)\1\2b`,
  "(?=.*.*.*x)",
  "(?=(a|a)*b)",
  "(?:(?!.*x)){400}b",
  `(?!${"a?".repeat(40)}b)`,
  ".{1,5000}x",
  "(.*){200}x",
])("%s has no bound, and is refused", (pattern) => {
  expect(patternOf(pattern)).toBeNull();
});

test.each([
  String.raw`(.*)_(\d+)`,
  "(.*?)/(.+?)(b|1)$",
  String.raw`^(?!.*__)(?<name>[ab]+)\b.*`,
  "(a|ab)(b{2,3}|_)?(.*)1",
  String.raw`(?<=\/)(\w{2,}).*\x41|(b)+_*`,
  "(?:ab)*([^a]{2}).*?()_",
  "^((a|b)+_?)+(1|/)",
])("%s finds what the browser finds", (source) => {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  let matches = 0;
  for (let i = 0; i < 200; i++) {
    const text = Array.from({ length: 60 }, () => "aabbA1_/"[random(8)]).join("");
    for (const flags of ["i", "y"] as const) {
      const expected = text.match(new RegExp(source, flags));
      expect([...(text.match(patternOf(source, flags)) ?? [])]).toEqual([...(expected ?? [])]);
      if (expected) matches++;
    }
  }
  expect(matches).toBeGreaterThan(10);
});

test("a refused expression is told from one that is used, and from mere text", () => {
  expect(["(a)\\1", "^a.*b$", "lr (dec", ""].filter(isRefusedPattern)).toEqual(["(a)\\1"]);
});
