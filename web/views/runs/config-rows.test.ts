import { expect, test } from "vitest";
import type { ConfigEntry } from "#api";
import { configRows, labelOf, matchesSearch } from "./config-rows.ts";

function entryOf(key: string, value: unknown): ConfigEntry {
  const number = typeof value === "number" ? value : null;
  const is_secret = value === "(masked)";
  const json = JSON.stringify(value);
  return { key, json, text: String(value), number, is_secret, source: "a/args.yaml" };
}

const configOf = (values: object) =>
  new Map(Object.entries(values).map(([key, value]) => [key, entryOf(key, value)]));

test("differences come first, and two secrets are not called the same", () => {
  const rows = configRows([
    configOf({ a: 1, device: "0", token: "(masked)", lr10: 0.1, lr2: 1 }),
    configOf({ a: 1, device: 0, token: "(masked)", lr10: 0.2 }),
  ]);
  expect(rows.map(({ key, comparison }) => `${key} ${comparison}`)).toEqual([
    "device different",
    "lr2 different",
    "lr10 different",
    "token masked",
    "a same",
  ]);
});

test("a search finds keys, values and sources", () => {
  const rows = configRows([configOf({ optimizer: "AdamW", lr: 0.1 })]);
  const found = (search: string) => rows.filter((row) => matchesSearch(row, search)).length;
  expect(["", "adam", "LR 0.1", "lr adam", "args.yaml"].map(found)).toEqual([2, 1, 1, 0, 2]);
});

test("text that looks like another type is in quotes", () => {
  const labels = ["007", 7, "true", true, "", "adam"].map((value) => labelOf(entryOf("k", value)));
  expect(labels).toEqual(['"007"', "7", '"true"', "true", '""', "adam"]);
});
