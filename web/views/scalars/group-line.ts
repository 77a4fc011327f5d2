import type { CurveStats } from "#api";
import { counted } from "../../engine/format.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import { lineStyle } from "../../widgets/chart/line-style.tsx";
import { X_FORMATS } from "../../widgets/chart/ticks.ts";
import {
  type Asking,
  curveOf,
  extreme,
  isOfWriter,
  type Look,
  orderOf,
  trackOf,
  unionOf,
} from "./asking.ts";
import type { Entry } from "./entries.ts";

export async function groupEntry(
  sources: RunSeries[],
  anyRun: OpenRun,
  look: Look,
  asking: Asking,
): Promise<Entry> {
  const coarse = { ...asking, pixels: Math.ceil(asking.pixels / 2) };
  const [profiles, wholes] = await Promise.all([
    Promise.all(
      sources.map((source) => source.run.unit.ask("run.profile", trackOf(source, coarse))),
    ),
    Promise.all(
      sources.map((source) =>
        curveOf(source, { ...asking, pixels: 1, smoothing: 0, showsSuperseded: false }),
      ),
    ),
  ]);
  const curves = wholes.flatMap(({ lines }) => lines);
  const { centre, width, pixels, range } = asking;
  const { x, low, high, runs, ...band } = await anyRun.unit.ask("band", {
    profiles,
    centre,
    width,
    pixels,
  });
  const over = (pick: typeof Math.min, key: keyof CurveStats) =>
    extreme(
      pick,
      curves.map(({ stats }) => stats[key]),
    );
  // A run with several lines is averaged by step.
  const lone = wholes.flatMap(({ lines }) => (lines.length === 1 ? lines : []));
  const order = orderOf(
    lone.find((line) => line.order !== "steps"),
    asking,
  );
  const placeOf = (i: number) =>
    (order === "steps" ? "" : "position ") + X_FORMATS[asking.axis.kind](x[i] ?? 0);
  const label = `${look.label} (${centre} of ${sources.length})`;
  return {
    title: label,
    sources,
    hasWriters: curves.some(isOfWriter),
    order,
    line: {
      label,
      ...lineStyle(look.colour, look.dashNumber),
      x,
      y: band.centre,
      band: { lower: { x, y: low }, upper: { x, y: high } },
      noteAt: (i) => `${counted(runs[i] ?? 0, "run")} at ${placeOf(i)}`,
    },
    stats: {
      count: curves.reduce((sum, { stats }) => sum + stats.count, 0),
      last: band.centre[x.findLastIndex((at) => !range || at <= range.to)] ?? null,
      min: over(Math.min, "min"),
      max: over(Math.max, "max"),
      first_nan_step: over(Math.min, "first_nan_step"),
      first_inf_step: over(Math.min, "first_inf_step"),
    },
    typical: unionOf(curves.map((curve) => curve.typical)),
    withoutX: curves.reduce((sum, curve) => sum + curve.without_x, 0),
  };
}
