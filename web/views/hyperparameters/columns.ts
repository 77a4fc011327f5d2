import { computed } from "@preact/signals";
import type { Goal, HparamDeclaration } from "#api";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { type Cell, hparamCell, stepCell, textCell, valueCell } from "./cells.ts";
import {
  allRows,
  chosenMetrics,
  declaredHparams,
  declaredMetrics,
  metricStats,
  metricTags,
  namedRows,
  type Row,
} from "./rows.ts";
import { conditions, differingChoice, goalChoices } from "./settings.ts";

export type Column = {
  /** Names it in the address. */
  key: string;
  kind: "name" | "hparam" | "best" | "last" | "step";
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

const usualGoal = (metric: string): Goal => metricTags.value.get(metric)?.goal ?? "min";

export function goalOf(metric: string): Goal {
  const chosen = goalChoices.get(metric);
  return chosen === "min" || chosen === "max" ? chosen : usualGoal(metric);
}

export function flipGoal(metric: string): void {
  const goal = goalOf(metric) === "min" ? "max" : "min";
  goalChoices.set(metric, goal === usualGoal(metric) ? "" : goal);
}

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

function columnsOfMetric(name: string): Column[] {
  const goal = goalOf(name);
  const about = aboutOf(declaredMetrics.value.get(name));
  const titlePx = widthFor(name.length + (about === name ? 0 : about.length), 0, 360, 84);
  const answers = metricStats.answers.value;
  function figuresOf(row: Row) {
    const source = row.metrics.get(name);
    return source && answers.get(source.run.id)?.value?.get(source.tag.tag);
  }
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
  const last = (row: Row) => valueCell(figuresOf(row)?.last);
  // A result that is logged once with the hyperparameters, as add_hparams does, has one figure.
  const sources = allRows.value.flatMap((row) => row.metrics.get(name) ?? []);
  if (sources.every(({ run, tag }) => run.hparams?.is_session && tag.points <= 1)) {
    const widthPx = Math.max(titlePx, 100);
    return [{ ...column("best", "Value", last), title: name, widthPx }];
  }
  return [
    // Where nothing is finite, the last value says why.
    column("best", "Best", (row) => valueCell(figuresOf(row)?.[goal]) ?? last(row)),
    column("step", "Step of best", (row) => stepCell(figuresOf(row)?.[goal])),
    column("last", "Last", last),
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

/** About as many as fit on a screen. A trainer's whole config has far more. */
const MOST_SHOWN_UNASKED = 12;

export const isDifferingOnly = computed(
  () =>
    differingChoice.value ??
    (hparamColumns.value.length > MOST_SHOWN_UNASKED &&
      allRows.value.filter((row) => row.hparams.size > 0).length > 1),
);

export const valueColumns = computed(() => [...metricColumns.value, ...hparamColumns.value]);

/** Those after the name. A column that filters is never hidden. */
export const tableColumns = computed(() => {
  if (!isDifferingOnly.value) return valueColumns.value;
  const differing = new Set(differingColumns.value);
  return valueColumns.value.filter(
    (column) => column.kind !== "hparam" || differing.has(column) || conditions.get(column.key),
  );
});
