import type { CurveLine, CurveStats, LineOrder, Stroke } from "#api";
import { formatCount } from "../../engine/format.ts";
import { colourOf, nthChosenColour, partNumberOf } from "../../state/run-choice.ts";
import {
  colouringHparam,
  colouringValueOf,
  givenNames,
  labelOfRun,
  labelOfTraining,
  runKey,
} from "../../state/run-looks.ts";
import type { RunSeries, Tag } from "../../state/tag-groups.ts";
import { lineStyle } from "../../widgets/chart/line-style.tsx";
import type { Interval, Line, Points } from "../../widgets/chart/lines.ts";
import { X_FORMATS } from "../../widgets/chart/ticks.ts";
import { type Asking, curveOf, isOfWriter, type Look, orderOf } from "./asking.ts";
import type { Chart, Member } from "./charts.ts";
import { groupEntry } from "./group-line.ts";
import { type Reader, runReader } from "./read-outs.ts";
import { FINAL_RESULT, sideOf } from "./run-groups.ts";

/** One line of a chart, and its row in the legend. */
export type Entry = {
  line: Line;
  /** Its name in full, or with the file of a writer. */
  title: string;
  /** More than one for a group of runs. */
  sources: RunSeries[];
  /** Whether one of its sources has a line for each writer. */
  hasWriters: boolean;
  /** Unless this is "steps", x is a point's position in the order of writing. */
  order: LineOrder;
  readAt: Reader;
  stats: CurveStats;
  typical: Interval | null;
  withoutX: number;
};

/** Stands for a series of which no point counts. */
const NO_LINE: CurveLine = {
  name: "",
  order: "steps",
  stroke: {
    x: new Float64Array(),
    values: new Float64Array(),
    smoothed: new Float64Array(),
    steps: new Float64Array(),
  },
  stats: { count: 0, last: null, min: null, max: null, first_nan_step: null, first_inf_step: null },
  typical: null,
  without_x: 0,
};

const pointsOf = ({ x, values, smoothed }: Stroke): Points => ({
  x,
  y: smoothed.length > 0 ? smoothed : values,
});

/** What a read-out says of a point. It always has the true step. */
function noterOf({ x, steps }: Stroke, order: LineOrder, { axis: { axis, kind } }: Asking) {
  return (i: number) => {
    const [place, step] = [X_FORMATS[kind](x[i] ?? 0), `step ${formatCount(steps[i] ?? 0)}`];
    if (axis !== "step") return `${place}, ${step}`;
    return order === "steps" ? step : `position ${place}, ${step}`;
  };
}

async function runEntries(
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
  const ghosts = curve.superseded.map((stroke) => ({
    x: stroke.x,
    y: stroke.values,
    noteAt: noterOf(stroke, "steps", asking),
  }));
  const { writers } = source.run.training.summary;
  return (curve.lines.length > 0 ? curve.lines : [NO_LINE]).map((drawn, i) => {
    const { name, stroke, stats, typical } = drawn;
    const label = name ? `${look.label} · ${name}` : look.label;
    const order = orderOf(drawn, asking);
    const line: Line = {
      label,
      ...lineStyle(look.colour, look.dashNumber, i),
      ...pointsOf(stroke),
      raw: stroke.smoothed.length > 0 ? stroke.values : undefined,
      noteAt: noterOf(stroke, order, asking),
      ...(i === 0 && { band: lower && upper && { lower, upper }, ghosts, rules: curve.restarts }),
    };
    const file = isOfWriter(drawn) && writers[Number(name.replace(/\D/g, "")) - 1];
    return {
      line,
      title: file ? `${label}: ${file}` : source.run.name,
      sources: [source],
      hasWriters: isOfWriter(drawn),
      order,
      readAt: runReader(source, name, asking),
      stats,
      typical,
      withoutX: drawn.without_x,
    };
  });
}

/** Series that are drawn as one: those of a run, or of one side of a group of runs. */
type Bundle = { owner: unknown; name: string; colour: string; part: number; sources: RunSeries[] };

/** A colour by a hyperparameter needs its value in the legend, unless the name is the user's. */
function colouringKeyOf({ run: { training } }: RunSeries, name: string): string {
  const value = colouringValueOf(training);
  if (value === undefined || givenNames.all.has(runKey(training))) return "";
  const key = `${colouringHparam.value}=${value}`;
  return name.includes(key) ? "" : ` (${key})`;
}

function bundlesOf({ tag }: Member, groups: Asking["groups"]): Bundle[] {
  const sides = [...new Set(tag.sources.map(({ run }) => sideOf(run)))].sort();
  const bundles = new Map<string, Bundle>();
  for (const source of tag.sources) {
    const { run, series, derived } = source;
    // A derived metric is of the whole training.
    const [group, side] = [groups?.get(run.id), derived && run.part.label ? "" : sideOf(run)];
    const key = JSON.stringify(group ? [group.name, side] : [run.id, series]);
    const isResult = side === FINAL_RESULT;
    const ownerName = group?.label ?? labelOfTraining(run.training);
    const sidedName = (group ?? run.training).name.includes(side)
      ? ownerName
      : `${ownerName}/${side}`;
    const name = isResult
      ? `${ownerName} · ${side}`
      : group || derived
        ? sidedName
        : labelOfRun(run);
    const sideNumber = sides.filter((one) => one !== FINAL_RESULT).indexOf(side);
    const bundle = bundles.get(key) ?? {
      owner: group ?? run.training,
      name: group ? name : name + colouringKeyOf(source, name),
      colour: group?.colour ?? colourOf(run),
      part: derived ? 0 : group && !isResult ? sideNumber : partNumberOf(run, tag.tag),
      sources: [],
    };
    bundle.sources.push(source);
    bundles.set(key, bundle);
  }
  return [...bundles.values()];
}

/**
 * Trainings differ by colour, their parts and the chart's tags by dashes, and writers by shade.
 * Where the user or a layout has combined the tags of a single training, they differ by colour.
 */
export function linesOf({ members, tags }: Chart, groups: Asking["groups"]) {
  const bundles = members.flatMap((member, position) =>
    bundlesOf(member, groups).map((bundle) => ({ ...bundle, member, position })),
  );
  const isCombined = members.length > 1 && tags.length === 0;
  const isByTag = isCombined && bundles.every(({ owner }) => owner === bundles[0]?.owner);
  const partCount = bundles.reduce((most, { part }) => Math.max(most, part + 1), 1);
  return bundles.map(({ name, colour, part, sources, member, position }) => {
    const look: Look = {
      label: members.length > 1 ? `${name}: ${member.tag.tag}` : name,
      colour: isByTag ? nthChosenColour(position) : colour,
      dashNumber: isByTag ? part : position * partCount + part,
    };
    return { look, sources, member, isByTag };
  });
}

export async function fetchEntries(
  lines: ReturnType<typeof linesOf>,
  asking: Asking,
): Promise<Entry[]> {
  const entries = await Promise.all(
    lines.map(({ look, sources, member }) => {
      const [first] = sources;
      if (!first) return [];
      return sources.length > 1
        ? groupEntry(sources, first.run, look, asking)
        : runEntries(first, member, look, asking);
    }),
  );
  return entries.flat();
}
