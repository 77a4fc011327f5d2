// Sentences about a whole folder, the same in the Overview and from `check`.
import type { Problem } from "#api";
import { baseName, counted, formatCount } from "../format.ts";

import { compareNames } from "./natural-order.ts";

const MOST_NAMED = 5;

/** "a, b, c and 7 more". */
export function someNamed(names: readonly string[], most = MOST_NAMED): string {
  const more = names.length > most ? ` and ${formatCount(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + more;
}

export function tallyOf(errors: number, warnings: number, runs: number, unjudged: number): string {
  if (errors + warnings > 0)
    return `${counted(errors, "error")} and ${counted(warnings, "warning")} in ${counted(runs, "run")}.`;
  if (unjudged === runs) return "No run could be judged.";
  const which = unjudged > 0 ? " that could be judged" : "";
  return `Nothing wrong was found in the curves of ${counted(runs - unjudged, "run")}${which}.`;
}

export const describeUnjudged = (names: readonly string[]): string =>
  `Too few points of a loss or a score to tell whether it learns: ${someNamed(names.map((name) => (name === "." ? "the folder itself" : name)))}.`;

export const describeUnlisted = (count: number): string =>
  `${counted(count, "further warning")} of the same kinds ${count === 1 ? "is" : "are"} not listed.`;

export const ROUTINE = "NaN or Inf outside losses and gradients, where it is often routine:";

function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items)
    if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups.values()];
}

/** Those that differ only in their file, their numbers and what they quote. */
export const likeProblems = (problems: readonly Problem[]) =>
  groupsOf(problems, ({ code, message }) => code + message.replace(/'[^']*'|\d[\d,.]*/g, ""));

/** The files that no unit holds and no notice names. A site's list of files is not data. */
export function unreadFiles(paths: readonly string[], known: ReadonlySet<string>): string[] {
  return paths
    .filter((path) => !known.has(path) && path !== "files.json" && !baseName(path).startsWith("."))
    .sort(compareNames);
}

/** Names that differ only in their numbers are given once, as "a/rng_0.pth (and 3 like it)". */
export function describeUnread(paths: readonly string[]): string {
  const names = groupsOf(paths, (path) => baseName(path).replace(/\d+/g, "")).map(
    ([first, ...rest]) =>
      rest.length > 0 ? `${first} (and ${formatCount(rest.length)} like it)` : first,
  );
  return `${counted(paths.length, "file")} ${paths.length === 1 ? "was" : "were"} not read: ${someNamed(names, 8)}.`;
}
