import { counted, formatNumber } from "../../engine/format.ts";
import { settingsByRun } from "../../state/seeds.ts";
import type { Column } from "./columns.ts";
import { bestFirst, matchingRows } from "./ranking.ts";

/** The setting whose seeds do best on average. One of which a seed is not finite cannot win. */
export function BestSetting({ lead }: { lead: Column }) {
  const settings = new Map<string, number[]>();
  for (const row of matchingRows.value) {
    const setting = settingsByRun.value.get(row.members[0]?.run.id ?? -1);
    const value = lead.cellOf(row)?.number;
    if (setting !== undefined && typeof value === "number")
      settings.set(setting, [...(settings.get(setting) ?? []), value]);
  }
  if (![...settings.values()].some((values) => values.length > 1)) return null;
  const [best] = [...settings]
    .map(([name, values]) => ({
      name,
      values,
      mean: values.reduce((a, b) => a + b) / values.length,
    }))
    .filter(({ mean }) => Number.isFinite(mean))
    .sort((a, b) => bestFirst(lead) * (a.mean - b.mean));
  if (!best) return null;
  const [least, most] = [Math.min, Math.max].map((pick) => formatNumber(pick(...best.values), 3));
  return (
    <p class="clipped hp-setting" title={best.name}>
      <span class="muted">Best setting: </span>
      {best.name} <b>{formatNumber(best.mean)}</b>{" "}
      <span class="muted">
        (mean of {counted(best.values.length, "seed")}, {least} to {most})
      </span>
    </p>
  );
}
