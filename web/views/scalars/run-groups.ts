import { computed } from "@preact/signals";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { hparamsByRun } from "../../state/hparams.ts";
import { patternOf } from "../../state/patterns.ts";
import { nthColour } from "../../state/run-choice.ts";
import { settingsByRun } from "../../state/seeds.ts";
import { folderNamesOf, type OpenRun, runs } from "../../state/units.ts";
import { BY_HPARAM, groupBy, groupPattern } from "./settings.ts";

export const FINAL_RESULT = "final result";

export type RunGroup = { name: string; colour: string };

/** One of Keras's two folders is a training of its own while the other is missing. */
const KERAS_FOLDER = /(?<=\/)(train|validation)$/;

/** Such as "validation". Only runs that have the same are ever averaged. */
export function sideOf({ name, part }: OpenRun): string {
  return part.holds_results ? FINAL_RESULT : part.label || (name.match(KERAS_FOLDER)?.[0] ?? "");
}

function namer(): ((run: OpenRun) => string | undefined) | null {
  if (groupBy.value === "setting") return ({ id }) => settingsByRun.value.get(id);
  if (groupBy.value.startsWith(BY_HPARAM)) {
    const hparam = groupBy.value.slice(BY_HPARAM.length);
    return ({ id }) => {
      const value = hparamsByRun.value.get(id)?.get(hparam)?.text;
      return value === undefined ? `no ${hparam}` : `${hparam}=${value}`;
    };
  }
  const pattern =
    groupBy.value === "pattern" && groupPattern.value && patternOf(groupPattern.value);
  if (!pattern) return null;
  return (run) => {
    const matches = [run.name, ...folderNamesOf(run)].map((name) => name.match(pattern));
    const [whole, ...captured] = matches.find(Boolean) ?? [];
    return captured.filter(Boolean).join(", ") || whole || undefined;
  };
}

/** By run id, or null without grouping. A training that the pattern misses is a group of its own. */
export const runGroups = computed((): ReadonlyMap<number, RunGroup> | null => {
  const nameOf = namer();
  if (!nameOf) return null;
  const named = runs.value.map((run) => [run.id, nameOf(run) ?? run.training.name] as const);
  const names = [...new Set(named.map(([, name]) => name))].sort(compareNames);
  const groups = new Map(names.map((name, i) => [name, { name, colour: nthColour(i) }]));
  return new Map(named.map(([id, name]) => [id, groups.get(name) ?? { name, colour: "" }]));
});
