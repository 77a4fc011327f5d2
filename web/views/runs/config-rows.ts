// The lines of one config, or of two side by side.
import type { ConfigEntry } from "#api";
import { compareNames } from "../../engine/joining/natural-order.ts";
import type { Settings } from "../../engine/joining/trials.ts";

export type ConfigRow = {
  key: string;
  /** One for each config, which is undefined where that lacks the key. */
  entries: (ConfigEntry | undefined)[];
  /** Two secrets look alike once they are masked, so nothing can be said of them. */
  comparison: "different" | "masked" | "same";
};

const ORDER = ["different", "masked", "same"];

function comparisonOf([first, ...others]: ConfigRow["entries"]): ConfigRow["comparison"] {
  if (others.some((other) => other?.json !== first?.json)) return "different";
  return others.length > 0 && first?.is_secret ? "masked" : "same";
}

/** Differences come first, and each group is in natural order of key. */
export function configRows(configs: Settings[]): ConfigRow[] {
  return [...new Set(configs.flatMap((config) => [...config.keys()]))]
    .map((key): ConfigRow => {
      const entries = configs.map((config) => config.get(key));
      return { key, entries, comparison: comparisonOf(entries) };
    })
    .sort(
      (a, b) =>
        ORDER.indexOf(a.comparison) - ORDER.indexOf(b.comparison) || compareNames(a.key, b.key),
    );
}

/** Whether each word is in the key, a value or a source, in either case. */
export function matchesSearch({ key, entries }: ConfigRow, search: string): boolean {
  const all = [key, ...entries.flatMap((one) => (one ? [one.text, one.source] : []))];
  const text = all.join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** In quotes, if it is text that would pass for another type or could not be seen. */
export function labelOf({ json, text, number }: ConfigEntry): string {
  const mayMislead = /^(|true|false|None|NaN|-?Infinity|[-+.\d][-+.\de]*|\[.*\]|\s.*|.*\s)$/s;
  return json.startsWith('"') && number === null && mayMislead.test(text) ? `"${text}"` : text;
}
