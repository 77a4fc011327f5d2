import { useEffect, useMemo, useState } from "preact/hooks";
import type { EmbeddingFacts, LayoutSettings } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useHotkeys } from "../../widgets/use-hotkeys.ts";
import { useQuery } from "../../widgets/use-query.ts";
import type { Choice } from "./choices.ts";
import { formatVariance, METHOD_NAMES, ProjectionControls, shownComponents } from "./controls.tsx";
import { Legend } from "./legend.tsx";
import { PointPanel } from "./point-panel.tsx";
import { Scatter } from "./scatter.tsx";
import { chosenPoint, method, metric, neighbourCounts, space } from "./settings.ts";
import { useLabels } from "./use-labels.ts";
import { type Layout, useLayout } from "./use-layout.ts";
import type { Projection } from "./use-projection.ts";

/** Of a small embedding, 50 would pick out nearly every point. */
const neighboursAmong = (points: number) => Math.min(Math.max(Math.round(points / 5), 10), 50);

function describeComponents({ shares, has_converged }: EmbeddingFacts, components: number[]) {
  const shown = [...new Set(components)].reduce((sum, i) => sum + (shares[i] ?? 0), 0);
  return shares[0]
    ? `The picture holds ${has_converged ? "" : "about "}${formatVariance(shown)} of the variance`
    : "All lie in one place";
}

function describeLayout({ progress, isRunning, isStopped, problem }: Layout): string {
  const name = METHOD_NAMES[method.value];
  if (problem) return `${name} could not be run`;
  if (isStopped) return `${name} was stopped before it had settled`;
  if (isRunning) return `${name} is ${progress?.isMoving ? "settling" : "finding neighbours"}`;
  const among = progress?.isExact ? "" : ", found approximately,";
  return `${name} keeps neighbours${among} together. The sizes of clusters and the gaps between them mean little`;
}

function LayoutProgressBar({ layout }: { layout: Layout }) {
  const { progress, isRunning, isStopped, toggle } = layout;
  if (!isRunning && !isStopped) return null;
  return (
    <div class="layout-progress">
      {isRunning && (
        <progress aria-label={describeLayout(layout)} max={1} value={progress?.share ?? 0} />
      )}
      <button type="button" class="button" onClick={toggle}>
        {isRunning ? "Stop" : "Start again"}
      </button>
    </div>
  );
}

function layoutSettings(): LayoutSettings | null {
  if (method.value === "pca") return null;
  const neighbours = neighbourCounts[method.value].value;
  return { method: method.value, neighbours, is_flat: space.value === "2d" };
}

type Props = { projection: Projection; config: Choice["config"]; isStale: boolean };

/** The picture of one embedding, with its controls and its panel. */
export function ProjectionPane({ projection, config, isStale }: Props) {
  const { embedding, facts, damage } = projection;
  const labels = useLabels(config, facts.points);
  const { colours, matches } = labels;
  const components = shownComponents(facts);
  const principal = useQuery(
    async () =>
      isStale
        ? undefined
        : { places: await embedding.places(components), isFlat: components.length < 3 },
    [embedding, isStale, String(components)],
  );
  const settings = layoutSettings();
  const layout = useLayout(embedding, isStale ? null : settings);
  const places = layout.progress?.places;
  const picture = settings ? places && { places, isFlat: settings.is_flat } : principal.value;

  const point = chosenPoint.value < facts.points ? chosenPoint.value : -1;
  const near = useQuery(async () => {
    if (isStale) return undefined;
    return point < 0 ? null : embedding.nearest(point, metric.value, neighboursAmong(facts.points));
  }, [embedding, isStale, point, metric.value]);
  const [chosenClass, setChosenClass] = useState<number | null>(null);
  useEffect(() => setChosenClass(null), [labels.colourBy]);
  useHotkeys({
    Escape() {
      chosenPoint.value = -1;
      setChosenClass(null);
    },
  });

  const emphasis = useMemo(() => {
    if (chosenClass !== null && colours) {
      return { mask: colours.codes.map((code) => Number(code === chosenClass)), notable: [] };
    }
    if (point < 0)
      return { mask: matches?.mask ?? null, notable: matches?.best.slice(0, 20) ?? [] };
    const notable = [point, ...(near.value ?? []).map((other) => other.point)];
    const mask = new Uint8Array(facts.points);
    for (const member of notable) mask[member] = 1;
    return { mask, notable };
  }, [chosenClass, colours, point, near, matches]);

  const size = `${counted(facts.points, "point")} in ${counted(facts.dimensions, "dimension")}`;
  const description = `${size}. ${settings ? describeLayout(layout) : describeComponents(facts, components)}`;
  const problems = [damage, principal.problem, layout.problem, near.problem, ...labels.problems];
  return (
    <div class="projection">
      <div class="projection-main stack">
        <ProjectionControls facts={facts} labels={labels} />
        {problems.map((problem) => problem && <ProblemNote key={problem} problem={problem} />)}
        {picture ? (
          <Scatter
            key={`${method.value} ${picture.isFlat}`}
            description={description}
            labels={labels}
            {...picture}
            {...emphasis}
          />
        ) : (
          <div class="scatter" />
        )}
        <div class="projection-foot">
          {colours && <Legend colours={colours} chosen={chosenClass} onChoose={setChosenClass} />}
          <LayoutProgressBar layout={layout} />
          <p class="muted" role="status">
            {description}.{" "}
            {facts.non_finite > 0 && (
              <span class="is-nan">
                Left out for a NaN or an infinity: {formatCount(facts.non_finite)}.
              </span>
            )}
          </p>
        </div>
      </div>
      <PointPanel labels={labels} point={point} neighbours={near.value ?? undefined} />
    </div>
  );
}
