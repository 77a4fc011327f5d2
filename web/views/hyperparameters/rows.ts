// The trials as rows, with the figures of the chosen metrics.
import { computed } from "@preact/signals";
import type { HparamDeclaration, MetricStats, TagSummary } from "#api";
import { compareNames } from "../../engine/joining/natural-order.ts";
import {
  type MetricSource,
  metricName,
  metricsOf,
  type Trial,
} from "../../engine/joining/trials.ts";
import { trials, trialTrainings } from "../../state/hparams.ts";
import { RunAnswers } from "../../state/run-answers.ts";
import { colourOf, listedRuns, shownRuns, showOnlyRuns, showRuns } from "../../state/run-choice.ts";
import { purge } from "../../state/settings.ts";
import { runs, trainings } from "../../state/units.ts";
import { usualMetrics } from "./metrics.ts";
import { colourChoice, metricChoice } from "./settings.ts";

export type Row = Trial & { metrics: ReadonlyMap<string, MetricSource> };

const runsById = computed(() => new Map(runs.value.map((run) => [run.id, run])));

const listedIds = computed(() => new Set(listedRuns.value.map((run) => run.id)));

/** In natural order of name. */
export const allRows = computed(() =>
  trials.value
    .map((trial): Row => ({ ...trial, metrics: metricsOf(trial) }))
    .sort((a, b) => compareNames(a.name, b.name)),
);

/** Those that pass the run filter, which all views share. */
export const namedRows = computed(() => {
  const listed = listedIds.value;
  return allRows.value.filter((row) => row.members.some(({ run }) => listed.has(run.id)));
});

/** By the name of a metric, its tag in one of the runs. */
export const metricTags = computed(() => {
  const tags = new Map<string, TagSummary>();
  for (const row of allRows.value) for (const [name, { tag }] of row.metrics) tags.set(name, tag);
  return tags;
});

export const availableMetrics = computed(() => [...metricTags.value.keys()].sort(compareNames));

const records = computed(() =>
  trialTrainings.value.flatMap(({ parts }) => parts.flatMap(({ hparams }) => hparams ?? [])),
);

export const declaredHparams = computed(() => {
  const all = records.value.flatMap((one) => one.declared_hparams);
  return new Map(all.map((declaration) => [declaration.name, declaration]));
});

/** What experiment records say of the metrics that exist, in the order in which they say it. */
export const declaredMetrics = computed(() => {
  const all = records.value.flatMap((one) => one.declared_metrics);
  const available = availableMetrics.value;
  const declared = new Map<string, HparamDeclaration>();
  for (const [name, one] of new Map(all.map((one) => [metricName(one.group, one.name), one]))) {
    // A record often forgets that Keras writes its metrics one folder further down.
    const meant = [name, `hparams/${name}`].filter((other) => available.includes(other));
    if (meant.length === 0) meant.push(`validation/${name}`, `train/${name}`);
    for (const found of meant) if (available.includes(found)) declared.set(found, one);
  }
  return declared;
});

/** The first one decides which run is best. */
export const chosenMetrics = computed(() => {
  const available = availableMetrics.value;
  const chosen = metricChoice.value;
  const present = [...new Set(chosen)].filter((name) => available.includes(name));
  // A link made for other logs may name none of these metrics.
  if (present.length > 0 || chosen?.length === 0) return present;
  const counts = new Map<string, number>();
  for (const row of allRows.value)
    for (const name of row.metrics.keys()) counts.set(name, (counts.get(name) ?? 0) + 1);
  const metrics = available.map((name) => ({
    name,
    trials: counts.get(name) ?? 0,
    is_result: metricTags.value.get(name)?.is_result ?? false,
  }));
  return usualMetrics(metrics, [...declaredMetrics.value.keys()]);
});

/** For each run, by tag. */
export const metricStats = new RunAnswers<ReadonlyMap<string, MetricStats>>();

/** Call it in an effect, for as long as the figures are shown. */
export function requestFigures(): void {
  const purges = purge.value;
  const questions = allRows.value.flatMap((row) => {
    const sources = chosenMetrics.value.flatMap((name) => row.metrics.get(name) ?? []);
    return row.members.flatMap((member) => {
      const run = runsById.value.get(member.run.id);
      const tags = sources.filter((source) => source.run === member.run).map(({ tag }) => tag);
      if (!run || tags.length === 0) return [];
      const args = { series: tags.map((tag) => tag.series), purge: purges };
      const ask = async () => {
        const all = await run.unit.ask("run.metric_stats", args);
        return new Map(all.map((one, i) => [tags[i]?.tag ?? "", one]));
      };
      return [{ run, key: JSON.stringify(args), ask }];
    });
  });
  metricStats.want(questions);
}

const shownIds = computed(() => new Set(shownRuns.value.map((run) => run.id)));

/** Whether the other views draw its curves. "mixed" if they draw only some of its listed runs. */
export function shownStateOf({ members }: Row): boolean | "mixed" {
  const listed = members.filter(({ run }) => listedIds.value.has(run.id));
  const count = listed.filter(({ run }) => shownIds.value.has(run.id)).length;
  return count > 0 && (count === listed.length || "mixed");
}

const runsOf = (rows: readonly Row[]) =>
  rows.flatMap((row) => row.members.flatMap(({ run }) => runsById.value.get(run.id) ?? []));

export const showRows = (rows: readonly Row[], isShown: boolean): void =>
  showRuns(runsOf(rows), isShown);

export const toggleRow = (row: Row): void => showRows([row], shownStateOf(row) !== true);

export function showOnlyRows(rows: readonly Row[]): void {
  showOnlyRuns(runsOf(rows));
}

/** Beyond this many runs, their colours cannot be told apart. */
const MOST_COLOURED_RUNS = 50;

/** What colour means in the plots. */
export const colouring = computed(() => {
  if (colourChoice.value !== "auto") return colourChoice.value;
  return trainings.value.length > MOST_COLOURED_RUNS ? "metric" : "run";
});

/** That of its curves in the other views: of its first chosen metric that has a curve. */
export function colourOfRow(row: Row): string {
  const sources = chosenMetrics.value.flatMap((name) => row.metrics.get(name) ?? []);
  const source = sources.find(({ tag }) => tag.points > 1) ?? sources[0];
  const run = runsById.value.get(source?.run.id ?? row.members[0]?.run.id ?? -1);
  return run ? colourOf(run) : "transparent";
}
