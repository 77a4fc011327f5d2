// Asks the engines for what one chart shows.
import { computed } from "@preact/signals";
import type { Curve, CurveStats, Stroke, TrackRequest } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { colourOf, nthColour } from "../../state/run-choice.ts";
import { purge } from "../../state/settings.ts";
import type { RunSeries, Tag } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import type { Interval, Line, Points } from "../../widgets/chart/lines.ts";
import { X_FORMATS } from "../../widgets/chart/ticks.ts";
import type { Chart, Member } from "./charts.ts";
import { type RunGroup, runGroups } from "./run-groups.ts";
import {
  bandCentre,
  bandWidth,
  clipsOutliers,
  isLog,
  showsReplaced,
  smoothing,
  xAxis,
} from "./settings.ts";

const DASHES = [undefined, [6, 3], [2, 2], [8, 3, 2, 3]];

/** One line of a chart, and its row in the legend. */
export type Entry = {
  line: Line;
  stats: CurveStats;
  typical: Interval | null;
  withoutX: number;
};

/** Every setting that changes what is asked. */
export const drawing = computed(() => ({
  axis: xAxis.value,
  purge: purge.value,
  smoothing: smoothing.value,
  isLog: isLog.value,
  clips: clipsOutliers.value,
  showsReplaced: showsReplaced.value,
  groups: runGroups.value,
  centre: bandCentre.value,
  width: bandWidth.value,
}));

type Asking = typeof drawing.value & { range: Interval | null; pixels: number };
type Look = Pick<Line, "label" | "colour" | "dash">;

function trackOf({ run, series }: RunSeries, asking: Asking): TrackRequest {
  const { axis, purge, smoothing, range, pixels } = asking;
  const x_series = run.summary.tags.find((tag) => tag.tag === axis.tag)?.series ?? null;
  return { series, purge, x_axis: axis.axis, x_series, smoothing, range, pixels };
}

function curveOf(source: RunSeries, asking: Asking): Promise<Curve> {
  const options = {
    is_log: asking.isLog,
    with_superseded: asking.showsReplaced,
    with_typical: asking.clips,
  };
  return source.run.unit.ask("run.curve", { track: trackOf(source, asking), ...options });
}

const pointsOf = ({ x, values, smoothed }: Stroke): Points => ({
  x,
  y: smoothed.length > 0 ? smoothed : values,
});

async function runEntry(
  source: RunSeries,
  member: Member,
  look: Look,
  asking: Asking,
): Promise<Entry[]> {
  const bound = async (tag: Tag | undefined) => {
    const own = tag?.sources.find(({ run }) => run.id === source.run.id);
    const line = own && (await curveOf(own, asking)).lines[0];
    return line && pointsOf(line.stroke);
  };
  const [curve, lower, upper] = await Promise.all([
    curveOf(source, asking),
    bound(member.lower),
    bound(member.upper),
  ]);
  const { axis, kind } = asking.axis;
  return curve.lines.map(({ name, stroke, stats, typical, without_x }, i) => {
    const line: Line = {
      ...look,
      label: name ? `${look.label} · ${name}` : look.label,
      ...pointsOf(stroke),
      raw: stroke.smoothed.length > 0 ? stroke.values : undefined,
      band: lower && upper && { lower, upper },
      ghosts: i === 0 ? curve.superseded.map(pointsOf) : [],
      rules: curve.restarts,
      noteAt:
        axis === "step"
          ? undefined
          : (i) =>
              `${X_FORMATS[kind](stroke.x[i] ?? 0)}, step ${formatCount(stroke.steps[i] ?? 0)}`,
    };
    return { line, stats, typical, withoutX: without_x };
  });
}

function extreme(pick: (...values: number[]) => number, values: (number | null)[]): number | null {
  const present = values.filter((value) => value !== null);
  return present.length > 0 ? pick(...present) : null;
}

export function unionOf(intervals: (Interval | null)[]): Interval | null {
  const from = extreme(
    Math.min,
    intervals.map((interval) => interval?.from ?? null),
  );
  const to = extreme(
    Math.max,
    intervals.map((interval) => interval?.to ?? null),
  );
  return from === null || to === null ? null : { from, to };
}

async function groupEntry(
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
        curveOf(source, { ...asking, pixels: 1, smoothing: 0, showsReplaced: false }),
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
  return {
    line: {
      ...look,
      label: `${look.label} (${centre} of ${sources.length})`,
      x,
      y: band.centre,
      band: { lower: { x, y: low }, upper: { x, y: high } },
      noteAt: (i) => `${counted(runs[i] ?? 0, "run")} at ${X_FORMATS[asking.axis.kind](x[i] ?? 0)}`,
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

/** A member's series, by run or by group of runs. */
function partsOf(
  { tag }: Member,
  groups: Asking["groups"],
): (RunGroup & { sources: RunSeries[] })[] {
  const parts = new Map<unknown, RunGroup & { sources: RunSeries[] }>();
  for (const source of tag.sources) {
    const group = groups?.get(source.run.id) ?? {
      name: source.run.name,
      colour: colourOf(source.run),
    };
    const part = parts.get(group) ?? { ...group, sources: [] };
    part.sources.push(source);
    parts.set(group, part);
  }
  return [...parts.values()];
}

/** Runs differ by colour and tags by dashes, but the tags of a single run by colour. */
export async function fetchEntries({ members }: Chart, asking: Asking): Promise<Entry[]> {
  const parts = members.flatMap((member, position) =>
    partsOf(member, asking.groups).map((part) => ({ ...part, member, position })),
  );
  const isOneRun = members.length > 1 && parts.every(({ name }) => name === parts[0]?.name);
  const entries = await Promise.all(
    parts.map(({ name, colour, sources, member, position }) => {
      const look: Look = {
        label: members.length > 1 ? `${name}: ${member.tag.tag}` : name,
        colour: isOneRun ? nthColour(position) : colour,
        dash: isOneRun ? undefined : DASHES[position % DASHES.length],
      };
      const [first] = sources;
      if (!first) return [];
      return sources.length > 1
        ? groupEntry(sources, first.run, look, asking)
        : runEntry(first, member, look, asking);
    }),
  );
  return entries.flat();
}
