// The line, band and figures of a group of runs. Only the drawn line is reduced to pixels: every
// figure comes from the runs' own points.
import type { BandCentre, BandWidth, CurveStats, PointsAround, Profile, Remaining } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import { lineStyle } from "../../widgets/chart/line-style.tsx";
import type { Interval } from "../../widgets/chart/lines.ts";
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
import { nearestPoint, placeAt, pointsAround, type Reader, whereElse } from "./read-outs.ts";

type Seed = { source: RunSeries; profile: Profile };

/** A standard error and a confidence interval are those of the mean. */
export const centreFor = (centre: BandCentre, width: BandWidth): BandCentre =>
  width === "error" || width === "confidence" ? "mean" : centre;

export function bandNameOf(centre: BandCentre, width: BandWidth): string {
  if (width === "range") return "least to greatest";
  if (width === "error") return "±1 standard error";
  if (width === "confidence") return "95% confidence interval";
  return centre === "mean" ? "±1 standard deviation" : "quartiles";
}

/** Of more changes than this, the first few and the last are named. */
const MOST_CHANGES = 4;

/** Such as "3 runs, 1 after step 99 (2 turn NaN or Inf)". Empty if all last to the end. */
function remarkOf(
  seeds: Seed[],
  remaining: Remaining[],
  stops: boolean,
  placeOf: (x: number) => string,
): string {
  const living = seeds.filter(({ profile }) => profile.ends).length;
  const lost = seeds.length - living;
  const why = ({ broken }: Remaining) =>
    broken > 0 ? ` (${formatCount(broken)} ${broken === 1 ? "turns" : "turn"} NaN or Inf)` : "";
  const changes = stops
    ? remaining.slice(0, 1).map((end) => `cut at ${placeOf(end.after_x)}${why(end)}`)
    : remaining.map((end) => `${formatCount(end.runs)} after ${placeOf(end.after_x)}${why(end)}`);
  if (changes.length > MOST_CHANGES)
    changes.splice(MOST_CHANGES - 1, changes.length - MOST_CHANGES, "…");
  const gapped = seeds.filter(({ profile: { gaps, ends } }) =>
    gaps.some((x) => ends && x > ends.from && x < ends.to),
  ).length;
  if (gapped > 0) changes.push(`${formatCount(gapped)} left out where NaN or Inf for a while`);
  if (changes.length === 0 && lost === 0) return "";
  const start = lost > 0 ? ` (${formatCount(lost)} more without a finite value)` : "";
  return [counted(living, "run") + start, ...changes].join(", ");
}

const meanOf = (values: number[]) => values.reduce((sum, one) => sum + one / values.length, 0);

/** Where a run has broken down for good, the x of its last healthy point. */
const breakOf = ({ breaks, ends }: Profile) => (breaks ? (ends?.to ?? -Infinity) : Infinity);

function upTo(range: Interval | null, end: number): Interval | null {
  if (end === Infinity) return range;
  return { from: range?.from ?? -Number.MAX_VALUE, to: Math.min(range?.to ?? end, end) };
}

/** A run's figures up to `stop`. The 0 that a dead run logs as its loss stands for NaN. */
async function figuresOf({ source, profile }: Seed, stop: number, asking: Asking) {
  const range = upTo(asking.range, stop);
  const plain = { ...asking, pixels: 1, smoothing: 0, showsSuperseded: false };
  const { lines } = await curveOf(source, { ...plain, range });
  const lasts = lines.flatMap(({ stats }) => stats.last ?? []);
  const last = lasts.length > 0 ? meanOf(lasts) : null;
  const end = breakOf(profile);
  if (last !== 0 || end >= (range?.to ?? Infinity)) return { lines, last };
  const living = end > (range?.from ?? -Infinity) ? upTo(range, end) : null;
  const before = living && (await curveOf(source, { ...plain, range: living }));
  return { lines: before?.lines ?? [], last: Number.NaN };
}

/** As the band has it: between a line's own points, and not across a NaN. */
function valueAt({ before, after }: PointsAround, x: number) {
  const logged = [before, after].find((point) => point?.x === x);
  if (logged) return { value: logged.value, isLogged: true };
  if (!before || !after) return { value: Number.NaN, isLogged: false };
  const share = (x - before.x) / (after.x - before.x);
  return { value: before.value * (1 - share) + after.value * share, isLogged: false };
}

async function centreOf(values: number[], { unit }: OpenRun, { centre, width }: Asking) {
  return (await unit.ask("spread", { values, centre, width })).centre;
}

/** Reads the group at the nearest place where one of its runs logged a point. */
function groupReader(seeds: Seed[], stop: number, anyRun: OpenRun, asking: Asking): Reader {
  return async (cursor) => {
    const x = placeAt(cursor, asking);
    const around = await Promise.all(seeds.map(({ source }) => pointsAround(source, x, asking)));
    const nearest = nearestPoint(around.flat(), x);
    if (!nearest || x > stop) return null;
    const present = seeds.flatMap(({ profile }, i) => {
      const own = (around[i] ?? [])
        .map((line) => valueAt(line, nearest.x))
        .filter(({ value }) => Number.isFinite(value));
      if (own.length === 0 || nearest.x > breakOf(profile)) return [];
      const value = meanOf(own.map((one) => one.value));
      return { value, isLogged: own.every((one) => one.isLogged) };
    });
    const interpolated = present.filter(({ isLogged }) => !isLogged).length;
    const caveats = [
      // The runs are at different steps at one time.
      asking.axis.axis === "step"
        ? whereElse(nearest, x, asking)
        : nearest.x !== x && `at ${X_FORMATS[asking.axis.kind](nearest.x)}`,
      present.length < seeds.length &&
        `${formatCount(present.length)} of ${counted(seeds.length, "run")}`,
      interpolated > 0 && `${formatCount(interpolated)} interpolated`,
    ];
    const values = present.map(({ value }) => value);
    return {
      value: await centreOf(values, anyRun, asking),
      caveat: caveats.filter(Boolean).join(", "),
    };
  };
}

/** Its last value is the centre of the runs' last values, or NaN if one of those is not finite. */
export async function groupEntry(
  sources: RunSeries[],
  anyRun: OpenRun,
  look: Look,
  asking: Asking,
): Promise<Entry> {
  const { width, pixels, stopsAtShortest, axis } = asking;
  const centre = centreFor(asking.centre, width);
  const coarse = { ...asking, pixels: Math.ceil(pixels / 2) };
  const seeds = await Promise.all(
    sources.map(async (source) => ({
      source,
      profile: await source.run.unit.ask("run.profile", trackOf(source, coarse)),
    })),
  );
  const { x, low, high, runs, remaining, ...band } = await anyRun.unit.ask("band", {
    profiles: seeds.map(({ profile }) => profile),
    centre,
    width,
    pixels,
    stop_at_shortest: stopsAtShortest,
  });
  const stop = (stopsAtShortest ? remaining[0]?.after_x : undefined) ?? Infinity;
  const figures = await Promise.all(seeds.map((seed) => figuresOf(seed, stop, asking)));
  const curves = figures.flatMap(({ lines }) => lines);
  const lasts = figures.flatMap(({ last }) => last ?? []);
  const last = lasts.every(Number.isFinite) ? await centreOf(lasts, anyRun, asking) : Number.NaN;
  const over = (pick: typeof Math.min, key: keyof CurveStats) =>
    extreme(
      pick,
      curves.map(({ stats }) => stats[key]),
    );
  // A run with several lines is averaged by step.
  const lone = figures.flatMap(({ lines }) => (lines.length === 1 ? lines : []));
  const order = orderOf(
    lone.find((line) => line.order !== "steps"),
    asking,
  );
  const noun =
    order !== "steps" ? "position " : axis.kind === "count" || axis.tag ? `${axis.name} ` : "";
  const placeOf = (at: number) => noun + X_FORMATS[axis.kind](at);
  const isAveraged = curves.some(({ stats }) => stats.count > coarse.pixels);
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
      bandName: bandNameOf(centre, width),
      remark: remarkOf(seeds, remaining, stopsAtShortest, placeOf),
      noteAt: (i) =>
        `${counted(runs[i] ?? 0, "run")} ${isAveraged ? "averaged near" : "at"} ${placeOf(x[i] ?? 0)}`,
    },
    readAt: groupReader(seeds, stop, anyRun, asking),
    stats: {
      count: curves.reduce((sum, { stats }) => sum + stats.count, 0),
      last: lasts.length > 0 ? last : null,
      min: over(Math.min, "min"),
      max: over(Math.max, "max"),
      first_nan_step: over(Math.min, "first_nan_step"),
      first_inf_step: over(Math.min, "first_inf_step"),
    },
    typical: unionOf(curves.map((curve) => curve.typical)),
    withoutX: curves.reduce((sum, curve) => sum + curve.without_x, 0),
  };
}
