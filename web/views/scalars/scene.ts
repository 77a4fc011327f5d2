import type { Interval, Scene } from "../../widgets/chart/lines.ts";
import { drawing, unionOf } from "./asking.ts";
import type { Chart } from "./charts.ts";
import { type Entry, fetchEntries } from "./entries.ts";
import { notesOf, xNamesOf } from "./notes.ts";

/** A run whose typical values are so many times those of most runs has diverged. */
const DIVERGED = 20;

/** Beside a run that is so many times as large, a curve is a flat line. */
const FLATTENING = 200;

const sizeOf = ({ from, to }: Interval) => Math.max(-from, to);
const middleOf = (sizes: number[]) => sizes.toSorted((a, b) => a - b)[(sizes.length - 1) >> 1];

/** How many runs of a chart of one tag press most of the others flat against its axis. */
function countFlatteners({ members }: Chart, entries: Entry[]): number {
  const sizes = entries
    .filter(({ stats }) => stats.count > 0)
    .map(({ stats }) => sizeOf({ from: stats.min ?? 0, to: stats.max ?? 0 }));
  const usual = middleOf(sizes);
  if (members.length > 1 || !usual) return 0;
  return sizes.filter((size) => size > FLATTENING * usual).length;
}

/** A run that diverged is an outlier as a whole. Different tags may well differ that much. */
function clipOf({ members }: Chart, typicals: Interval[]): Interval | null {
  const usual = middleOf(typicals.map(sizeOf));
  if (members.length > 1 || !usual) return unionOf(typicals);
  return unionOf(typicals.filter((typical) => sizeOf(typical) <= DIVERGED * usual));
}

/** A chart under the present settings, with the settings that it was drawn by. */
export async function fetchScene(chart: Chart, zoom: Interval | null, pixels: number) {
  const settings = drawing.value;
  const entries = await fetchEntries(chart, { ...settings, range: zoom, pixels });
  const scene: Scene = {
    lines: entries.map((entry) => entry.line),
    ...xNamesOf(entries, settings),
    xKind: settings.axis.kind,
    isLog: settings.isLog,
    zoom,
    clip: clipOf(
      chart,
      entries.flatMap((entry) => entry.typical ?? []),
    ),
  };
  const flatteners = settings.clips || settings.isLog ? 0 : countFlatteners(chart, entries);
  return { scene, entries, settings, flatteners, notes: notesOf(entries, settings) };
}
