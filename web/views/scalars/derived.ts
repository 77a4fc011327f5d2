// The charts of the user's formulas. The engines compute them, each for its own runs.
import { computed } from "@preact/signals";
import type { FormulaCheck, MetricPoints } from "#api";
import { counted } from "../../engine/format.ts";
import { describeProblem, problemOf } from "../../engine/problem.ts";
import { shownRuns } from "../../state/run-choice.ts";
import { labelOfTraining } from "../../state/run-looks.ts";
import { purge } from "../../state/settings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import { type OpenTraining, runs, trainings } from "../../state/units.ts";
import { type Chart, titled } from "./charts.ts";
import { baselineName } from "./settings.ts";

export const derivedKey = (formula: string): string => `derived:${formula}`;

/** The names that a formula may use. */
export const metricNames = computed(() => [
  ...new Set(
    runs.value.flatMap(({ summary }) =>
      summary.tags.filter((tag) => tag.is_scalar).map(({ metric }) => metric),
    ),
  ),
]);

export const baseline = computed(() =>
  trainings.value.find(({ name }) => name === baselineName.value),
);

export const checkFormula = (formula: string): Promise<FormulaCheck> | undefined =>
  runs.value[0]?.unit.ask("formula.check", { formula, known: metricNames.value });

function seriesOf({ parts }: OpenTraining, metric: string): RunSeries | undefined {
  return parts
    .toSorted((a, b) => Number(a.part.holds_results) - Number(b.part.holds_results))
    .flatMap((run) => run.summary.tags.map((tag) => ({ ...tag, run })))
    .find((tag) => tag.is_scalar && tag.metric === metric);
}

function baselinePoints(metrics: string[]): Promise<MetricPoints[]> {
  const unit = baseline.value?.unit;
  if (!unit) return Promise.resolve([]);
  return Promise.all(
    metrics.map((metric) => unit.ask("training.points", { metric, purge: purge.value })),
  );
}

/** One that cannot be computed has no members, and its notes say why. */
export async function derivedChart(formula: string): Promise<Chart> {
  const revision = `${baseline.value?.id} ${baseline.value?.revision}`;
  const chartOf = (notes: string[], sources: RunSeries[] = []): Chart => ({
    key: derivedKey(formula),
    title: titled(formula),
    members: sources.length > 0 ? [{ tag: { ...titled(formula), sources } }] : [],
    tags: [],
    derived: { notes, revision },
  });
  try {
    const check = await checkFormula(formula);
    if (!check || check.mistake) return chartOf([check?.mistake?.message ?? ""]);
    const notes: string[] = [];
    if (check.baseline_metrics.length > 0) {
      if (!baseline.value) return chartOf(["It needs a baseline run. Edit it to choose one."]);
      notes.push(`The baseline is ${labelOfTraining(baseline.value)}.`);
    }
    const derived = { formula, baseline: await baselinePoints(check.baseline_metrics) };
    const metrics = check.metrics.length > 0 ? check.metrics : check.baseline_metrics;
    const shown = [...new Set(shownRuns.value.map(({ training }) => training))];
    const operands = shown
      .map((training) => metrics.flatMap((metric) => seriesOf(training, metric) ?? []))
      .filter((found) => found.length === metrics.length && found.length > 0);
    const lacking = shown.length - operands.length;
    if (lacking > 0)
      notes.push(`It leaves out ${counted(lacking, "run")} without all of its metrics.`);
    if (operands.flat().some(({ superseded }) => superseded > 0))
      notes.push(`Superseded points are ${purge.value ? "left out" : "counted like any other"}.`);
    // The result has the steps of the operand with the fewest points.
    const sources = operands.flatMap((found) =>
      found
        .toSorted((a, b) => a.points - b.points)
        .slice(0, 1)
        .map((source) => ({ ...source, tag: formula, superseded: 0, derived })),
    );
    return chartOf(notes, sources);
  } catch (error) {
    return chartOf([describeProblem(problemOf(error))]);
  }
}
