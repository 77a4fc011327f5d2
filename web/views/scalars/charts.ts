// Which charts there are: one for each tag or pair of tags, the user's combinations and the program's own layout.
import { computed } from "@preact/signals";
import type { LayoutCategory, LayoutChart } from "#api";
import { patternOf } from "../../state/patterns.ts";
import { shownTags, type Tag } from "../../state/tag-groups.ts";

/** A tag on a chart, and those that bound its band. */
export type Member = { tag: Tag; lower?: Tag | undefined; upper?: Tag | undefined };

export type Chart = {
  /** Tells it from every other chart, also in the address. */
  key: string;
  title: Omit<Tag, "sources">;
  members: Member[];
  /** The tags whose own charts it stands in for. */
  tags: string[];
  /** For a derived metric: what it must say, and what it depends on beside its members. */
  derived?: { notes: string[]; revision: string };
};

export const scalarTags = shownTags((tag) => tag.is_scalar);
export const layoutTags = shownTags((tag) => tag.plugin === "custom_scalars");

const tagsByName = computed(() => new Map(scalarTags.value.map((tag) => [tag.tag, tag])));

export const findTag = (name: string): Tag | undefined => tagsByName.value.get(name);

export const titled = (tag: string) => ({ tag, display_name: "", description: "" });

function membersNamed(names: string[]): Member[] {
  return names.flatMap((name) => findTag(name) ?? []).map((tag) => ({ tag }));
}

export function chartOfTag(tag: Tag): Chart {
  return { key: `tag:${tag.tag}`, title: tag, members: [{ tag }], tags: [tag.tag] };
}

export function chartOfPair(pair: string, tags: Tag[]): Chart {
  const names = tags.map(({ tag }) => tag);
  const members = tags.map((tag) => ({ tag }));
  return { key: `pair:${pair}`, title: titled(names.join(" + ")), members, tags: names };
}

export function combinedChart(names: string[], position: number): Chart {
  return {
    key: `combined:${position}`,
    title: titled(names.join(" + ")),
    members: membersNamed(names),
    tags: [],
  };
}

function layoutChart(category: string, { title, patterns, margins }: LayoutChart): Chart {
  const compiled = patterns.map((pattern) => patternOf(pattern, "y"));
  const matches = (name: string) =>
    patterns.includes(name) || compiled.some((pattern) => pattern?.test(name));
  const lines = membersNamed([...tagsByName.value.keys()].filter(matches));
  const bands = margins.flatMap(({ value, lower, upper }) =>
    membersNamed([value]).map(({ tag }) => ({ tag, lower: findTag(lower), upper: findTag(upper) })),
  );
  return {
    key: `layout:${category}/${title}`,
    title: titled(title),
    members: [...lines, ...bands],
    tags: [],
  };
}

/** Categories of the same title are merged, and of their charts of the same title the first stays. */
export function layoutGroups(categories: LayoutCategory[]) {
  const groups = new Map<
    string,
    { title: string; isClosed: boolean; charts: Map<string, LayoutChart> }
  >();
  for (const { title, is_closed, charts } of categories) {
    const group = groups.get(title) ?? { title, isClosed: is_closed, charts: new Map() };
    groups.set(title, group);
    for (const chart of charts)
      if (!group.charts.has(chart.title)) group.charts.set(chart.title, chart);
  }
  return [...groups.values()].map((group) => ({
    ...group,
    charts: [...group.charts.values()].map((chart) => layoutChart(group.title, chart)),
  }));
}
