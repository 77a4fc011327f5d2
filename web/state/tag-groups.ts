import { computed, type ReadonlySignal } from "@preact/signals";
import type { TagSummary, TrackRequest } from "#api";
import { compareNames } from "../engine/joining/natural-order.ts";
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
export type TagGroup = { prefix: string; tags: Tag[] };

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
    return [...tags.values()].sort((a, b) => compareNames(a.tag, b.tag));
  });
}

/** Tags without a prefix are the odds and ends. */
const rankOf = ({ prefix }: TagGroup) => (prefix === "" ? 1 : 0);

/** Those that pass the tag filter, grouped by what comes before their first slash. */
export function groupTags(tags: readonly Tag[]): TagGroup[] {
  const matches = matcherOf(tagFilter.value);
  const groups = new Map<string, TagGroup>();
  for (const tag of tags.filter((entry) => matches(entry.tag))) {
    const prefix = tag.tag.slice(0, Math.max(tag.tag.indexOf("/"), 0));
    const group = groups.get(prefix) ?? { prefix, tags: [] };
    group.tags.push(tag);
    groups.set(prefix, group);
  }
  return [...groups.values()].sort((a, b) => rankOf(a) - rankOf(b));
}
