import { computed } from "@preact/signals";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { hparamsByRun } from "../../state/hparams.ts";
import { patternOf } from "../../state/patterns.ts";
import { nthColour } from "../../state/run-choice.ts";
import { settingsByRun } from "../../state/seeds.ts";
import { type OpenRun, runs } from "../../state/units.ts";
import { BY_HPARAM, groupBy, groupPattern } from "./settings.ts";

export type RunGroup = { name: string; colour: string };

/** Keras logs the same tags to these two sub-folders of a trial, which must not be averaged. */
const SPLIT = /\/(train|validation)$/;

function namer(): ((run: OpenRun) => string | undefined) | null {
  if (groupBy.value === "setting") {
    return ({ id, name }) => {
      const setting = settingsByRun.value.get(id);
      return setting && setting + (name.match(SPLIT)?.[0] ?? "");
    };
  }
  if (groupBy.value.startsWith(BY_HPARAM)) {
    const hparam = groupBy.value.slice(BY_HPARAM.length);
    return ({ id, name }) => {
      const value = hparamsByRun.value.get(id)?.get(hparam);
      return `${value === undefined ? `no ${hparam}` : `${hparam}=${value}`}${name.match(SPLIT)?.[0] ?? ""}`;
    };
  }
  const pattern =
    groupBy.value === "pattern" && groupPattern.value && patternOf(groupPattern.value);
  if (!pattern) return null;
  return ({ name }) => {
    const [whole, ...captured] = name.match(pattern) ?? [];
    return captured.filter(Boolean).join(", ") || whole || undefined;
  };
}

/** By run id, or null without grouping. A run that the pattern misses is a group of its own. */
export const runGroups = computed((): ReadonlyMap<number, RunGroup> | null => {
  const nameOf = namer();
  if (!nameOf) return null;
  const named = runs.value.map((run) => [run.id, nameOf(run) ?? run.name] as const);
  const names = [...new Set(named.map(([, name]) => name))].sort(compareNames);
  const groups = new Map(names.map((name, i) => [name, { name, colour: nthColour(i) }]));
  return new Map(named.map(([id, name]) => [id, groups.get(name) ?? { name, colour: "" }]));
});
