import { batch } from "@preact/signals";
import { counted } from "../../engine/format.ts";
import { describeBest } from "../../engine/joining/best-trial.ts";
import { criteria, findBestRun } from "../../state/best-run.ts";
import { tagFilter } from "../../state/filters.ts";
import { findingsOf, incidents } from "../../state/findings.ts";
import { colourOfTraining } from "../../state/run-choice.ts";
import { expanded, markedStep } from "../../state/scalars-link.ts";
import { purge } from "../../state/settings.ts";
import { type OpenTraining, wholeTrainings } from "../../state/units.ts";
import { chosenView } from "../../state/view.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { SmallChart } from "./small-chart.tsx";

const MOST_CURVES = 3;
const MOST_TRAININGS = 6;

function curvesOf(trainings: readonly OpenTraining[], metric: string) {
  return trainings
    .flatMap(({ parts }) => parts)
    .flatMap((run) =>
      run.summary.tags
        .filter((tag) => tag.is_scalar && tag.metric === metric && tag.points > 1)
        .map(({ series, tag }) => ({ run, series, tag })),
    );
}

/** The most telling metrics, with the best run's training loss as the last. */
function keyMetrics(trainings: readonly OpenTraining[]): string[] {
  const tags = (trainings[0]?.parts ?? []).flatMap(({ summary }) => summary.tags);
  const own = new Map(
    tags.filter((tag) => tag.is_scalar && tag.points > 1).map((tag) => [tag.metric, tag]),
  );
  const fit = criteria.value.flatMap(({ metric, isFit }) => (isFit && own.get(metric)) || []);
  const telling = fit.some(({ merit }) => merit > 0) ? fit.filter(({ merit }) => merit > 0) : fit;
  const loss = telling.find(({ is_validation, goal }) => !is_validation && goal === "min");
  const others = telling.filter((tag) => tag !== loss && !tag.tag.endsWith("_vs_iterations"));
  return [...others.slice(0, MOST_CURVES - (loss ? 1 : 0)), ...(loss ? [loss] : [])].map(
    ({ metric }) => metric,
  );
}

function openChart(tag: string): void {
  batch(() => {
    tagFilter.value = "";
    markedStep.value = null;
    expanded.value = `tag:${tag}`;
    chosenView.value = "Scalars";
  });
}

/** The best run, and a few curves of it, of the runs with the gravest findings, and of others. */
export function KeyCurves() {
  const all = wholeTrainings.value;
  const { value: best, problem } = useQuery(findBestRun, [criteria.value, purge.value]);
  const leader = all.find(({ id }) => id === (best?.run.training.whole ?? best?.run.training)?.id);
  const wanted = new Set([
    ...(leader ? [leader] : []),
    ...incidents.value.map(({ training }) => training.open),
    ...all,
  ]);
  const metrics = best === undefined ? [] : keyMetrics([...wanted]);
  const drawn = [...wanted]
    .filter((one) => metrics.some((metric) => curvesOf([one], metric).length > 0))
    .slice(0, MOST_TRAININGS);
  const hasError = Boolean(best && findingsOf(best.run)?.findings.some(({ is_error }) => is_error));
  return (
    <section class="key-curves" aria-label="Best run and key curves">
      <ProblemNote problem={problem} />
      {best && all.length > 1 && (
        <p>
          <span class="muted">Best run</span> <b>{best.name}</b>: {describeBest(best, hasError)}
        </p>
      )}
      <div>
        {metrics.map((metric) => {
          const sources = curvesOf(drawn, metric);
          return (
            <SmallChart
              key={metric}
              title={metric}
              sources={sources}
              onOpen={() => openChart(sources[0]?.tag ?? metric)}
            />
          );
        })}
      </div>
      {all.length > 1 && drawn.length > 0 && (
        <ul aria-label="Runs drawn">
          {drawn.map((one) => (
            <li key={one.id}>
              <span class="swatch" style={{ background: colourOfTraining(one) }} /> {one.name}
            </li>
          ))}
          {all.length > drawn.length && (
            <li class="muted">{counted(all.length - drawn.length, "other run")} not drawn</li>
          )}
        </ul>
      )}
    </section>
  );
}
