import type { Interval, Scene } from "../../widgets/chart/lines.ts";
import type { Chart } from "./charts.ts";
import { drawing, fetchEntries, unionOf } from "./entries.ts";

/** A run whose typical values are so many times those of most runs has diverged. */
const DIVERGED = 20;

/** A run that diverged is an outlier as a whole. Different tags may well differ that much. */
function clipOf({ members }: Chart, typicals: Interval[]): Interval | null {
  const sizeOf = ({ from, to }: Interval) => Math.max(-from, to);
  const usual = typicals.map(sizeOf).sort((a, b) => a - b)[(typicals.length - 1) >> 1];
  if (members.length > 1 || !usual) return unionOf(typicals);
  return unionOf(typicals.filter((typical) => sizeOf(typical) <= DIVERGED * usual));
}

/** A chart under the present settings, with the settings that it was drawn by. */
export async function fetchScene(chart: Chart, zoom: Interval | null, pixels: number) {
  const settings = drawing.value;
  const entries = await fetchEntries(chart, { ...settings, range: zoom, pixels });
  const scene: Scene = {
    lines: entries.map((entry) => entry.line),
    xName: settings.axis.name,
    xKind: settings.axis.kind,
    isLog: settings.isLog,
    zoom,
    clip: clipOf(
      chart,
      entries.flatMap((entry) => entry.typical ?? []),
    ),
  };
  return { scene, entries, settings };
}
