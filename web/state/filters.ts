import { addressed } from "./address.ts";

export const runFilter = addressed("runs", "");

/** Shared by every view that lists tags. */
export const tagFilter = addressed("tags", "");

/** A repeated group that itself repeats or branches can take exponential time to fail. */
const EXPLOSIVE = /\((?:[^()\\]|\\.|\([^()]*\))*[*+|}?)](?:[^()\\]|\\.|\([^()]*\))*\)[*+{]/;
const MOST_WILDCARDS = 4;

/** Null for text that is not a regular expression, or is one that could freeze the page. */
export function patternOf(filter: string): RegExp | null {
  const isExplosive = filter.length > 300 || EXPLOSIVE.test(filter.replaceAll("(?:", "("));
  const wildcards = filter.split("|").map((branch) => branch.match(/[.\]wSD)][*+{]/g)?.length ?? 0);
  if (isExplosive || Math.max(...wildcards) > MOST_WILDCARDS) return null;
  try {
    return new RegExp(filter, "i");
  } catch {
    return null;
  }
}

/** A filter matches as a regular expression or as plain text, in either case. */
export function matcherOf(filter: string): (text: string) => boolean {
  const pattern = patternOf(filter);
  const plain = filter.toLowerCase();
  return (text) => text.toLowerCase().includes(plain) || (pattern?.test(text) ?? false);
}
