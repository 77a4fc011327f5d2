import { computed, type ReadonlySignal } from "@preact/signals";
import type { TagSummary } from "#api";
import { compareNames } from "../engine/joining/natural-order.ts";
import { tagFilter } from "./filters.ts";
import { matcherOf } from "./patterns.ts";
import { shownRuns } from "./run-choice.ts";
import type { OpenRun } from "./units.ts";

export type RunSeries = TagSummary & { run: OpenRun };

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

/** As `add_hparams` logs them. The Hyperparameters view shows these better than a chart does. */
const isFinalResult = ({ run, plugin, points }: RunSeries) =>
  plugin === "scalars" && points <= 1 && run.summary.tags.some((tag) => tag.plugin === "hparams");

/** Tags without a prefix are the odds and ends, and only final results come after them. */
function rankOf({ prefix, tags }: TagGroup): number {
  if (tags.every((tag) => tag.sources.every(isFinalResult))) return 2;
  return prefix === "" ? 1 : 0;
}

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
