import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isSpelledFrom, respelled } from "./save-filters.ts";

const TAGS = ["train/loss", "val/loss", "accuracy", "lr (1)"];

test.each([
  ["LOSS", "LOSS"],
  ["^(train|val)/.*ss$", "^(train|val)/.*ss$"],
  ["lr \\(\\d+\\)|[a-z]{3}/", "lr \\(\\d+\\)|[a-z]{3}/"],
  ["secret|loss", "loss"],
  ["(secret|val)/loss", "^(val/loss)$"],
  ["^(?!secret)", ""],
  ["[zebr]{5}", ""],
  ["secret", ""],
])("the filter %j is saved as %j", (filter, saved) => {
  expect(respelled(filter, TAGS)).toBe(saved);
});

test("a name is not made up of pieces of others", () => {
  expect(isSpelledFrom("run_2", ["run_1", "other_2"])).toBe(false);
});

test("every name in the address has a rule for saved pages, without which it is dropped", () => {
  const declaration =
    /\b(?:addressed\w*|launchedSetting|chosenList|TextsByName)(?:<.*>)?\(\s*"(\w+)"/g;
  const names = readdirSync("web", { recursive: true, encoding: "utf8" })
    .filter((path) => /(?<!\.test)\.tsx?$/.test(path))
    .flatMap((path) => [...readFileSync(`web/${path}`, "utf8").matchAll(declaration)])
    .map(([, name]) => name);
  const rules = readFileSync("web/app/save-view.ts", "utf8");
  expect(names).toContain("pins");
  expect(names.filter((name) => !rules.includes(`"${name}"`))).toEqual([]);
});
