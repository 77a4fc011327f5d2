// Patterns that come from the user, a link or a file.
import { BoundedPattern } from "./bounded-pattern.ts";

const LONGEST_PATTERN = 300;
const MOST_REPEATS = 4;

/**
 * Whether failing to match could take very long: exponentially, when a repeated group itself
 * repeats or branches, or as a high power, when many repeats follow one another.
 */
function isExplosive(pattern: string): boolean {
  const tokens = pattern.match(/\\.|\[(?:\\.|[^\]])*\]|\(\?(?:<?[=!:]|<\w+>)|./gs) ?? [];
  // For each group that is open, whether it can match in several ways.
  const varies = [false];
  let repeats = 0;
  for (const [i, token] of tokens.entries()) {
    if (token.startsWith("(")) varies.push(false);
    const closedOneVaries = token === ")" && varies.length > 1 && varies.pop();
    if (closedOneVaries && /^[*+{]/.test(tokens[i + 1] ?? "")) return true;
    if (closedOneVaries || /^[*+?{|]/.test(token)) varies[varies.length - 1] = true;
    if (token === "|" && varies.length === 1) repeats = 0;
    // Many optional parts multiply too, if more slowly.
    repeats += /^[*+{]/.test(token)
      ? 1
      : token === "?" || (token === "|" && varies.length > 1)
        ? 1 / 6
        : 0;
    if (repeats > MOST_REPEATS + 0.9) return true;
  }
  return false;
}

/**
 * Null for text that is not a regular expression, or is one that could freeze the page. With "y" it
 * minds case, and matches only from the start. Use it as it is: a copy would have no bound.
 */
export function patternOf(filter: string, flags: "i" | "y" = "i"): RegExp | null {
  if (filter.length > LONGEST_PATTERN || isExplosive(filter)) return null;
  try {
    return new BoundedPattern(filter, flags);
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
