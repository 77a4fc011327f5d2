// What a line holds at the cursor. It comes from the logged points, since the drawn ones are only
// a few for each pixel.
import type { ChartedPoint, PointsAround } from "#api";
import { formatCount } from "../../engine/format.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import { X_FORMATS } from "../../widgets/chart/ticks.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { type Asking, trackOf } from "./asking.ts";

/** An unsmoothed value. `caveat` must be shown beside it, as in "at 1,050" or "2 of 3 runs". */
export type ReadOut = { value: number; caveat: string };

/** Gives null beyond the ends of its line. */
export type Reader = (x: number) => Promise<ReadOut | null>;

/** The place that a cursor's label names. */
export const placeAt = (x: number, { axis }: Asking): number =>
  axis.kind === "count" ? Math.round(x) : x;

export function pointsAround(
  source: RunSeries,
  x: number,
  asking: Asking,
): Promise<PointsAround[]> {
  const track = trackOf(source, { ...asking, smoothing: 0 });
  return source.run.unit.ask("run.at", { track, x });
}

/** Undefined unless one of the lines spans `x`. */
export function nearestPoint(lines: PointsAround[], x: number): ChartedPoint | undefined {
  if (!lines.some(({ before, after }) => before && after)) return undefined;
  return lines
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a));
}

/** Empty if `point` is where the cursor is. */
export function whereElse(point: ChartedPoint, x: number, { axis }: Asking): string {
  if (axis.axis === "step") return point.x === x ? "" : `at ${X_FORMATS.count(point.x)}`;
  // Many points may share a second, or an epoch.
  return `at step ${formatCount(point.step)}`;
}

/** Of the line of `source` that the engine calls `name`. */
export function runReader(source: RunSeries, name: string, asking: Asking): Reader {
  return async (cursor) => {
    const x = placeAt(cursor, asking);
    const lines = (await pointsAround(source, x, asking)).filter((line) => line.name === name);
    const point = nearestPoint(lines, x);
    if (!point) return null;
    const caveats = [whereElse(point, x, asking), point.is_superseded && "superseded"];
    return { value: point.value, caveat: caveats.filter(Boolean).join(", ") };
  };
}

/**
 * The read-outs of `entries` at a cursor, or null without one. They lag behind it, so label them
 * with the `x` that comes with them.
 */
export function useReadOuts<Entry extends { readAt: Reader }>(
  entries: readonly Entry[],
  cursor: number | null,
): { x: number; of: ReadonlyMap<Entry, ReadOut | null> } | null {
  const { value } = useQuery(async () => {
    if (cursor === null) return null;
    const pairs = entries.map(async (entry) => [entry, await entry.readAt(cursor)] as const);
    return { x: cursor, of: new Map(await Promise.all(pairs)) };
  }, [cursor, entries.length, entries[0], entries.at(-1)]);
  return cursor === null ? null : (value ?? null);
}
