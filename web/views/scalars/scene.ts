import type { Interval, Scene } from "../../widgets/chart/lines.ts";
import type { Chart } from "./charts.ts";
import { drawing, fetchEntries, unionOf } from "./entries.ts";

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
    clip: unionOf(entries.map((entry) => entry.typical)),
  };
  return { scene, entries, settings };
}
