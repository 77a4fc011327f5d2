// A filter can name what is not being saved. These tell, and spell it anew.
import { matcherOf, patternOf } from "../state/patterns.ts";

/** Classes, counts, the openings of groups and the operators of a regular expression. */
const SYNTAX =
  /\\[bdsw]|\[\^?(?:\w-\w|[\W_])+?\]|\{\d*,?\d*\}|\(\?(?:<?[=!]|:)|[\\^$.|?*+()[\]{}]/i;

/** The stretches of plain text in a filter, in lower case. */
export const wordsOf = (filter: string): string[] =>
  filter
    .toLowerCase()
    .split(SYNTAX)
    .filter((word) => word.trim() !== "");

/** Whether the filter says nothing that `names` do not. */
export function isSpelledFrom(filter: string, names: Iterable<string>): boolean {
  const known = [...names].map((name) => name.toLowerCase());
  return wordsOf(filter).every((word) => known.some((name) => name.includes(word)));
}

/** A filter that picks the same of `names` and mentions nothing else. Empty if there is none. */
export function respelled(filter: string, names: Iterable<string>): string {
  const all = [...names];
  if (isSpelledFrom(filter, all)) return filter;
  const picked = all.filter(matcherOf(filter));
  const picksTheSame = (other: string) => {
    const matches = all.filter(matcherOf(other));
    return matches.length === picked.length && matches.every((name, i) => name === picked[i]);
  };
  const shortened = filter.split("|").filter((part) => isSpelledFrom(part, all));
  const escaped = picked.map((name) => name.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&"));
  const spellings = picked.length > 0 ? [shortened.join("|"), `^(${escaped.join("|")})$`] : [];
  return spellings.find((other) => patternOf(other) && picksTheSame(other)) ?? "";
}
