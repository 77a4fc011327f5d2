import { compareNames } from "../../engine/joining/natural-order.ts";

export type Entry = {
  /** Such as "Run" or "Op". */
  kind: string;
  title: string;
  /** Shown beside the title, and searched with it. */
  detail?: string;
  go(): void;
};

const MOST_OF_A_KIND = 8;

/** 0 for the title itself, and more for looser matches. Null unless every word occurs. */
function distanceOf({ kind, title, detail = "" }: Entry, text: string): number | null {
  const name = title.toLowerCase();
  const all = `${kind} ${name} ${detail}`.toLowerCase();
  if (!text.split(/\s+/).every((word) => all.includes(word))) return null;
  const parts = name.split("/");
  const tests = [
    name === text,
    parts.at(-1) === text,
    parts.some((part) => part.startsWith(text)),
    name.includes(text),
    true,
  ];
  return tests.indexOf(true);
}

/** The closest matches, and of each kind only a few. Ties keep the order of the kinds. */
export function bestOf(entries: readonly Entry[], query: string): Entry[] {
  const text = query.trim().toLowerCase();
  const kinds = [...new Set(entries.map(({ kind }) => kind))];
  const counts = new Map<string, number>();
  return entries
    .flatMap((entry) => {
      const distance = distanceOf(entry, text);
      return distance === null ? [] : [{ entry, distance, place: kinds.indexOf(entry.kind) }];
    })
    .sort(
      (a, b) =>
        a.distance - b.distance || a.place - b.place || compareNames(a.entry.title, b.entry.title),
    )
    .map(({ entry }) => entry)
    .filter(({ kind }) => {
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      return (counts.get(kind) ?? 0) <= MOST_OF_A_KIND;
    });
}
