import { computed, type ReadonlySignal } from "@preact/signals";
import type { TagSummary, TrackRequest } from "#api";
import { sortedByName } from "../engine/joining/natural-order.ts";
import { tagFilter } from "./filters.ts";
import { matcherOf } from "./patterns.ts";
import { shownRuns } from "./run-choice.ts";
import type { OpenRun } from "./units.ts";

/** With `derived` it stands for a formula, and the rest is of a tag that the formula uses. */
export type RunSeries = TagSummary & {
  run: OpenRun;
  derived?: Pick<TrackRequest, "formula" | "baseline">;
};

/** One tag, in every shown run that has it. */
export type Tag = { tag: string; display_name: string; description: string; sources: RunSeries[] };
/** `name` is what its tags share, as `prefixOf()` or `endingOf()` spell it. Empty for the rest. */
export type TagGroup = { name: string; tags: Tag[] };

/** The shown runs' tags of one kind, in natural order. */
export function shownTags(isWanted: (tag: TagSummary) => boolean): ReadonlySignal<Tag[]> {
  return computed(() => {
    const tags = new Map<string, Tag>();
    for (const run of shownRuns.value) {
      for (const summary of run.summary.tags.filter(isWanted)) {
        const { tag, display_name, description } = summary;
        const entry = tags.get(tag) ?? { tag, display_name, description, sources: [] };
        entry.description ||= description;
        entry.sources.push({ ...summary, run });
        tags.set(tag, entry);
      }
    }
    return sortedByName([...tags.values()], ({ tag }) => tag);
  });
}

/** More sections than this are no help in finding a tag. */
const MOST_GROUPS = 24;

/** Up to the first slash and with it. Empty if there is none. */
export const prefixOf = (tag: string): string => tag.slice(0, tag.indexOf("/", 1) + 1);

/** From the last slash, with a star for all before it and for each number. Empty if there is none. */
export function endingOf(tag: string): string {
  const slash = tag.lastIndexOf("/");
  return slash > 0 ? `*${tag.slice(slash).replace(/\d+/g, "*")}` : "";
}

/** In the order of their first tags. */
export function groupsBy(nameOf: (tag: string) => string, tags: readonly Tag[]): TagGroup[] {
  const groups = new Map<string, TagGroup>();
  for (const tag of tags) {
    const name = nameOf(tag.tag);
    const group = groups.get(name) ?? { name, tags: [] };
    group.tags.push(tag);
    groups.set(name, group);
  }
  return [...groups.values()];
}

/**
 * Those that pass the tag filter, by prefix. Statistics by layer have a prefix each, and so go by
 * ending. The groups that are still too many, the smallest, join the nameless one, which is last.
 */
export function groupTags(tags: readonly Tag[]): TagGroup[] {
  const matches = matcherOf(tagFilter.value);
  const listed = tags.filter((entry) => matches(entry.tag));
  const prefixes = groupsBy(prefixOf, listed).length;
  const isByEnding = prefixes > MOST_GROUPS && groupsBy(endingOf, listed).length < prefixes;
  const nameOf = isByEnding ? endingOf : prefixOf;
  const largest = groupsBy(nameOf, listed).sort((a, b) => b.tags.length - a.tags.length);
  const kept = new Set(largest.slice(0, MOST_GROUPS).map(({ name }) => name));
  const groups = groupsBy((tag) => (kept.has(nameOf(tag)) ? nameOf(tag) : ""), listed);
  return groups.sort((a, b) => Number(a.name === "") - Number(b.name === ""));
}
