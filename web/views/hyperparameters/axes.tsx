// Which columns the plots draw, and the parts of an axis.

import { computed } from "@preact/signals";
import { trialSettings } from "../../state/seeds.ts";
import { toneOf } from "../../widgets/tone.ts";
import { type Column, differingColumns, metricColumns, valueColumns } from "./columns.ts";
import { leadColumn } from "./ranking.ts";
import { namedRows } from "./rows.ts";
import { Scale, type Tick } from "./scale.ts";
import { axisChoice, scaleChoices, xChoice, yChoice } from "./settings.ts";

const USUAL_HPARAM_AXES = 10;

const columnOf = (key: string) => valueColumns.value.find((column) => column.key === key);

/** An axis of output_dir would only list the runs. */
const settingColumns = computed(() =>
  differingColumns.value.filter(({ name }) => !trialSettings.value.perRunKeys.has(name)),
);

export const parallelColumns = computed(() => {
  const chosen = [...new Set(axisChoice.value)].flatMap((key) => columnOf(key) ?? []);
  if (chosen.length > 0 || axisChoice.value?.length === 0) return chosen;
  const hparams = settingColumns.value.slice(0, USUAL_HPARAM_AXES);
  const usual = [...hparams, ...metricColumns.value.filter(({ kind }) => kind === "best")];
  return usual.length > 1 ? usual : valueColumns.value.slice(0, USUAL_HPARAM_AXES);
});

export const yColumn = computed(
  () => columnOf(yChoice.value) ?? leadColumn.value ?? valueColumns.value.at(-1),
);

function distinctNumbers({ cellOf }: Column): number {
  return new Set(namedRows.value.flatMap((row) => cellOf(row)?.number ?? [])).size;
}

/** Unless chosen, the hyperparameter that was tried at the most values. */
export const xColumn = computed(() => {
  const chosen = columnOf(xChoice.value);
  if (chosen) return chosen;
  const hparams = settingColumns.value
    .map((column) => ({ column, count: distinctNumbers(column) }))
    .sort((a, b) => b.count - a.count)
    .map(({ column }) => column);
  const bests = metricColumns.value.filter(({ kind }) => kind === "best");
  const candidates = [...hparams, ...bests, ...valueColumns.value];
  return candidates.find((column) => column !== yColumn.value) ?? yColumn.value;
});

/** Spans all listed runs, so that it holds still while filters change. */
export function scaleOf({ key, kind, cellOf }: Column): Scale {
  const choice = scaleChoices.get(key) || (kind === "step" ? "linear" : "");
  return new Scale(namedRows.value.map(cellOf), choice ? choice === "log" : undefined);
}

export function LogSwitch({ column, scale }: { column: Column; scale: Scale }) {
  if (!scale.canBeLog) return null;
  return (
    <button
      type="button"
      class="hp-chip"
      aria-label={`Log scale for ${column.title}`}
      title={`Log scale for ${column.title}`}
      aria-pressed={scale.isLog}
      onClick={() => scaleChoices.set(column.key, scale.isLog ? "linear" : "log")}
    >
      log
    </button>
  );
}

/** Leaves out the ticks that would touch the one before. */
export function spacedTicks(scale: Scale, lengthPx: number, sizePx: (tick: Tick) => number) {
  let free = -Infinity;
  return scale.ticks.filter((tick) => {
    if (tick.at * lengthPx - sizePx(tick) / 2 < free) return false;
    free = tick.at * lengthPx + sizePx(tick) / 2;
    return true;
  });
}

export function TickLabel({ tick, style }: { tick: Tick; style: Record<string, string> }) {
  return (
    <span class={`hp-tick clipped ${toneOf(tick.number)}`} title={tick.label} style={style}>
      {tick.label}
    </span>
  );
}
