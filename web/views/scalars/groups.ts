import { compareNames, type OpenRun } from "../../state/units.ts";

export type RunSeries = { run: OpenRun; series: number };
export type TagChart = { tag: string; description: string; sources: RunSeries[] };
export type TagGroup = { prefix: string; charts: TagChart[] };

/** One chart for each scalar tag, grouped by what comes before its first slash. */
export function groupTags(runs: readonly OpenRun[], matches: (tag: string) => boolean): TagGroup[] {
  const charts = new Map<string, TagChart>();
  for (const run of runs) {
    for (const { tag, series, description, is_scalar } of run.summary.tags) {
      if (!is_scalar || !matches(tag)) continue;
      const chart = charts.get(tag) ?? { tag, description, sources: [] };
      chart.sources.push({ run, series });
      charts.set(tag, chart);
    }
  }
  const groups = new Map<string, TagGroup>();
  for (const chart of [...charts.values()].sort((a, b) => compareNames(a.tag, b.tag))) {
    const prefix = chart.tag.slice(0, Math.max(chart.tag.indexOf("/"), 0));
    const group = groups.get(prefix) ?? { prefix, charts: [] };
    group.charts.push(chart);
    groups.set(prefix, group);
  }
  // Tags without a prefix are the odds and ends, so they come last.
  return [...groups.values()].sort((a, b) => Number(a.prefix === "") - Number(b.prefix === ""));
}
