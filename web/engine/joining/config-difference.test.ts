import { expect, test } from "vitest";
import { configDifference, describeSetting, describeSiblings } from "./config-difference.ts";

type Values = Record<string, string | number>;

function configured([name, values]: [string, Values]) {
  const entries = Object.entries({ model: "m", data: "d", epochs: 3, ...values }).map(
    ([key, value]) => ({
      key,
      json: JSON.stringify(value),
      text: String(value),
      number: typeof value === "number" ? value : null,
      is_secret: key === "url",
      source: key === "max_steps" ? "trainer_state.json" : `${name}/config.yaml`,
    }),
  );
  return { name, config: new Map(entries.map((entry) => [entry.key, entry])) };
}

test.each<[string, Values, Record<string, Values>, string | null]>([
  [
    "what no sibling has, without seeds, folders and secrets",
    { lr: 1, seed: 1, output_dir: "x", url: "a:***" },
    { b: { lr: 0.1, seed: 2, output_dir: "y", url: "b:***" }, c: { lr: 0.01, seed: 3 } },
    "Compared with the healthy runs b and c: lr is 1, against 0.01 or 0.1",
  ],
  [
    "in a grid, the nearest sibling",
    { lr: 1, width: 9 },
    { b: { lr: 0.1, width: 1 }, c: { lr: 0.1, width: 9 }, d: { lr: 1, width: 1 } },
    "Compared with the healthy run c: lr is 1, against 0.1",
  ],
  [
    "a seed alone",
    { seed: 1 },
    { b: { seed: 2 } },
    "Compared with the healthy run b: seed is 1, against 2",
  ],
  [
    "a key that is absent",
    {},
    { b: { clip: 1 } },
    "Compared with the healthy run b: clip is absent, against 1",
  ],
  [
    "a file that is absent",
    {},
    { b: { max_steps: 1 } },
    "No setting differs from the healthy run b.",
  ],
  ["another program", { a: 1, b: 1, c: 1 }, { b: { x: 1 } }, null],
])("%s", (_, own, healthy, expected) => {
  const found = configDifference(configured(["a", own]), Object.entries(healthy).map(configured));
  const told = found && [describeSiblings(found), ...found.settings.map(describeSetting)].join(" ");
  expect(told).toBe(expected);
});
