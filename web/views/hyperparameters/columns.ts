import { computed } from "@preact/signals";
import type { Goal, HparamDeclaration } from "#api";
import { digitsApart } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { type FigureKind, figureOf } from "../../engine/joining/ranking.ts";
import { trialSettings } from "../../state/seeds.ts";
import { type Cell, hparamCell, stepCell, textCell, valueCell } from "./cells.ts";
import {
  allRows,
  chosenMetrics,
  criteriaByMetric,
  declaredHparams,
  namedRows,
  type Row,
  statsOf,
} from "./rows.ts";
import { conditions, differingChoice, goalChoices } from "./settings.ts";

export type Column = {
  /** Names it in the address. */
  key: string;
  kind: "name" | "hparam" | "step" | FigureKind;
  /** Of its metric or hyperparameter. */
  name: string;
  /** Stands above it in the table, and below its metric's name if it has one. */
  heading: string;
  /** Tells it from every other column. */
  title: string;
  about: string;
  widthPx: number;
  isNumeric: boolean;
  cellOf(row: Row): Cell | undefined;
};

const CHARACTER_PX = 7.2;

const widthFor = (characters: number, least: number, most: number, extraPx: number) =>
  Math.round(Math.min(Math.max(characters * CHARACTER_PX + extraPx, least), most));

const longest = (texts: string[]) => texts.reduce((most, text) => Math.max(most, text.length), 0);

const aboutOf = (declaration: HparamDeclaration | undefined) =>
  [declaration?.display_name, declaration?.description].filter(Boolean).join(": ");

/** A cell is made once, however often it is sorted, filtered and drawn. */
function remembered(make: Column["cellOf"]): Column["cellOf"] {
  const cells = new Map<Row, Cell | undefined>();
  return (row) => {
    if (!cells.has(row)) cells.set(row, make(row));
    return cells.get(row);
  };
}

const usualGoal = (metric: string): Goal => criteriaByMetric.value.get(metric)?.goal ?? "min";

export function goalOf(metric: string): Goal {
  const chosen = goalChoices.get(metric);
  return chosen === "min" || chosen === "max" ? chosen : usualGoal(metric);
}

/** Until the user settles it. */
export const isGoalGuessed = (metric: string): boolean =>
  Boolean(criteriaByMetric.value.get(metric)?.isGuess) && !goalChoices.get(metric);

export function flipGoal(metric: string): void {
  const goal = goalOf(metric) === "min" ? "max" : "min";
  const isUsual = goal === usualGoal(metric) && !criteriaByMetric.value.get(metric)?.isGuess;
  goalChoices.set(metric, isUsual ? "" : goal);
}

/** Whether runs can be ranked by it. */
export const isFigure = ({ kind }: Column): boolean =>
  kind === "best" || kind === "last" || kind === "tail";

export const nameColumn = computed(
  (): Column => ({
    key: "name",
    kind: "name",
    name: "Run",
    heading: "Run",
    title: "Run",
    about: "",
    widthPx: widthFor(longest(allRows.value.map((row) => row.name + row.note)), 190, 380, 76),
    isNumeric: false,
    cellOf: (row) => textCell(row.name),
  }),
);

/** With fewer, the last points are most of the curve. */
const LEAST_POINTS_FOR_TAIL = 10;

function columnsOfMetric(name: string): Column[] {
  const goal = goalOf(name);
  const about = aboutOf(criteriaByMetric.value.get(name)?.declaration);
  const characters = name.length + (about === name ? 0 : about.length);
  const titlePx = widthFor(characters, 0, 400, isGoalGuessed(name) ? 130 : 84);
  const stats = new Map(allRows.value.map((row) => [row, statsOf(row, name)]));
  const column = (kind: Column["kind"], heading: string, make: Column["cellOf"]): Column => ({
    key: `${kind}:${name}`,
    kind,
    name,
    heading,
    title: `${name} (${heading.toLowerCase()})`,
    about,
    widthPx: Math.max(104, Math.ceil(titlePx / 3)),
    isNumeric: true,
    cellOf: remembered(make),
  });
  function figureColumn(kind: FigureKind, heading: string): Column {
    const figures = new Map(
      [...stats].map(([row, own]) => [row, own && figureOf(own, kind, goal)]),
    );
    const digits = digitsApart(
      [...figures.values()].map((figure) => figure?.value),
      5,
    );
    const made = column(kind, heading, (row) => valueCell(figures.get(row), digits));
    return { ...made, widthPx: widthFor(digits + 4, made.widthPx, 180, 20) };
  }
  // A result that is logged once with the hyperparameters, as add_hparams does, has one figure.
  const sources = allRows.value.flatMap((row) => row.metrics.get(name) ?? []);
  if (sources.every(({ run, tag }) => run.hparams?.is_session && tag.points <= 1)) {
    const only = figureColumn("best", "Value");
    return [{ ...only, title: name, widthPx: Math.max(titlePx, only.widthPx) }];
  }
  const hasTail = sources.some(({ tag }) => tag.points >= LEAST_POINTS_FOR_TAIL);
  const tailAbout = "The mean of the last tenth of the points, and of at least three";
  return [
    figureColumn("best", "Best"),
    column("step", "Step of best", (row) => stepCell(stats.get(row)?.[goal])),
    figureColumn("last", "Last"),
    ...(hasTail ? [{ ...figureColumn("tail", "Mean of last"), about: tailAbout }] : []),
  ];
}

export const metricColumns = computed(() => chosenMetrics.value.flatMap(columnsOfMetric));

/** One for every hyperparameter of any run. */
export const hparamColumns = computed(() => {
  const shapes = new Map<string, { characters: number; isNumeric: boolean }>();
  for (const row of allRows.value) {
    for (const { key: name, text, number } of row.hparams.values()) {
      const shape = shapes.get(name) ?? { characters: name.length + 1, isNumeric: false };
      const characters = number === null ? text.length : Math.min(text.length, 11);
      shape.characters = Math.max(shape.characters, characters);
      shape.isNumeric ||= number !== null;
      shapes.set(name, shape);
    }
  }
  return [...shapes]
    .sort(([a], [b]) => compareNames(a, b))
    .map(
      ([name, { characters, isNumeric }]): Column => ({
        key: `hp:${name}`,
        kind: "hparam",
        name,
        heading: name,
        title: name,
        about: aboutOf(declaredHparams.value.get(name)),
        widthPx: widthFor(characters, 72, 240, 20),
        isNumeric,
        cellOf: remembered((row) => hparamCell(row.hparams.get(name))),
      }),
    );
});

/**
 * Those whose value is not the same in all listed runs. Lacking one is a difference, except in a
 * run that has none at all: one that crashed before logging them would make every column differ.
 */
export const differingColumns = computed(() => {
  const [first, ...others] = namedRows.value.filter((row) => row.hparams.size > 0);
  return hparamColumns.value.filter(({ name }) =>
    others.some((row) => row.hparams.get(name)?.text !== first?.hparams.get(name)?.text),
  );
});

export const isDifferingOnly = computed(
  () => differingChoice.value ?? allRows.value.filter((row) => row.hparams.size > 0).length > 1,
);

export const valueColumns = computed(() => [...metricColumns.value, ...hparamColumns.value]);

/**
 * Those after the name. The settings that differ stand beside the first metric, and such as
 * output_dir come last. A column that filters is never hidden.
 */
export const tableColumns = computed(() => {
  if (!isDifferingOnly.value) return valueColumns.value;
  const differing = new Set(differingColumns.value);
  const hparams = hparamColumns.value.filter(
    (one) => differing.has(one) || conditions.get(one.key),
  );
  const isFirst = ({ name }: Column) => name === chosenMetrics.value[0];
  const isPerRun = ({ name }: Column) => trialSettings.value.perRunKeys.has(name);
  return [
    ...metricColumns.value.filter(isFirst),
    ...hparams.filter((column) => !isPerRun(column)),
    ...metricColumns.value.filter((column) => !isFirst(column)),
    ...hparams.filter(isPerRun),
  ];
});
