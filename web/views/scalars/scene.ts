import { type Arrangement, arrangementOf } from "../../state/chart-arrangement.ts";
import type { Interval, Scene } from "../../widgets/chart/lines.ts";
import { drawingOf, unionOf } from "./asking.ts";
import type { Chart } from "./charts.ts";
import { type Entry, fetchEntries, linesOf } from "./entries.ts";
import { type Note, notesOf, xNamesOf } from "./notes.ts";
import { zoomOf } from "./settings.ts";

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

/** All that a chart is drawn by, under the present settings. It reads every signal that matters. */
export function planOf(chart: Chart) {
  const arrangement = arrangementOf(chart.key);
  const settings = drawingOf(arrangement);
  return {
    chart,
    arrangement,
    settings,
    lines: linesOf(chart, settings.groups),
    zoom: zoomOf(chart),
  };
}

export type Plan = ReturnType<typeof planOf>;

/** Changes when what the engines would answer does, or how it is labelled. */
export function versionOf({ chart, arrangement, settings, lines, zoom }: Plan): string {
  const tags = chart.members.flatMap(({ tag, lower, upper }) => [tag, lower, upper]);
  const { x_min, x_max, y_min, y_max } = arrangement;
  return JSON.stringify([
    tags.map((tag) => tag?.sources.map(({ run, series }) => [run.revision, run.id, series])),
    lines.map(({ look, sources }) => [look, sources.map(({ run }) => run.name)]),
    [chart.derived, settings, zoom, x_min, x_max, y_min, y_max],
  ]);
}

/** A zoom takes the place of the chart's limits. Where only one is set, the data give the other. */
export async function rangeOf({
  arrangement,
  settings,
  lines,
  zoom,
}: Plan): Promise<Interval | null> {
  let { x_min: from, x_max: to } = arrangement;
  if (zoom || (from === undefined && to === undefined)) return zoom;
  if (from === undefined || to === undefined) {
    const alone = lines.flatMap((line) => line.sources.map((one) => ({ ...line, sources: [one] })));
    const whole = await fetchEntries(alone, { ...settings, range: null, pixels: 1 });
    const strokes = whole.flatMap(({ line }) => [line, ...(line.ghosts ?? [])]);
    const extent = unionOf(
      strokes.map(({ x }) => (x.length > 0 ? { from: x[0] ?? 0, to: x.at(-1) ?? 0 } : null)),
    );
    from ??= Math.min(extent?.from ?? 0, (to ?? 0) - 1e-9 * Math.abs(to ?? 0));
    to ??= Math.max(extent?.to ?? 0, from);
    return { from, to };
  }
  return from < to ? { from, to } : null;
}

const plainNote = (text: string): Note => ({ text, sources: [], offers: [] });

const hasYLimit = ({ y_min, y_max }: Arrangement) => y_min !== undefined || y_max !== undefined;

export async function fetchScene(plan: Plan, pixels: number) {
  const { chart, arrangement, lines } = plan;
  const range = await rangeOf(plan);
  const settings = { ...plan.settings, range, pixels };
  const entries = await fetchEntries(lines, settings);
  const scene: Scene = {
    lines: entries.map((entry) => entry.line),
    ...xNamesOf(entries, settings),
    xKind: settings.axis.kind,
    isLog: settings.isLog,
    isLogX: settings.isLogX,
    yLimits: { from: arrangement.y_min, to: arrangement.y_max },
    zoom: range,
    clip: clipOf(
      chart,
      entries.flatMap((entry) => entry.typical ?? []),
    ),
  };
  const isFitted = settings.clips || settings.isLog || hasYLimit(arrangement);
  const notes = [...notesOf(entries, settings), ...(chart.derived?.notes ?? []).map(plainNote)];
  const losesPoints = ({ line }: Entry) => (line.x[0] ?? 1) <= 0 && (range?.from ?? 0) <= 0;
  if (settings.isLogX && entries.some(losesPoints))
    notes.push(plainNote(`The log scale leaves out ${scene.xName} 0 and below.`));
  const flatteners = isFitted ? 0 : countFlatteners(chart, entries);
  return { scene, entries, settings, flatteners, notes };
}

export type Drawn = Awaited<ReturnType<typeof fetchScene>>;
