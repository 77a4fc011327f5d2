// What the groups of runs are called and how they are coloured, on the charts and in the run list.
import { computed } from "@preact/signals";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { colourByHparam, shownRuns } from "../../state/run-choice.ts";
import {
  givenColours,
  givenNames,
  groupKey,
  labelOfTraining,
  NO_COLOUR,
  nthSafeColour,
  palette,
  runKey,
} from "../../state/run-looks.ts";
import { shortNames } from "../../state/short-names.ts";
import { type OpenTraining, runs } from "../../state/units.ts";
import type { DrawnGroup, DrawnGroups } from "../../widgets/run-list.tsx";
import { type RunGroup, runGroups } from "./run-groups.ts";

export const drawnGroups: DrawnGroups = computed(() => {
  const groups = runGroups.value;
  if (!groups) return null;
  const members = new Map<RunGroup, Set<OpenTraining>>();
  for (const { id, training } of runs.value) {
    const group = groups.get(id);
    if (group) members.set(group, (members.get(group) ?? new Set<OpenTraining>()).add(training));
  }
  const short = shortNames([...members.keys()].map(({ name }) => name));
  const shown =
    palette.value === "safe" ? shownRuns.value.map(({ id }) => groups.get(id)?.name ?? "") : null;
  const places = shown && [...new Set(shown)].sort(compareNames);

  function colourOf({ name, colour }: RunGroup, trainings: Set<OpenTraining>): string {
    const [byHparam, another] = new Set([...trainings].map(colourByHparam));
    if (byHparam) return another ? NO_COLOUR : byHparam;
    if (!places) return colour;
    return places.includes(name) ? nthSafeColour(places.indexOf(name)) : NO_COLOUR;
  }

  const drawn = new Map<RunGroup, DrawnGroup>();
  for (const [group, trainings] of members) {
    const { name } = group;
    // A training that is in no group goes by its own name.
    const lone = [...trainings].find((one) => trainings.size === 1 && one.name === name);
    const key = lone ? runKey(lone) : groupKey(group);
    const label = lone
      ? labelOfTraining(lone)
      : (givenNames.all.get(key) ?? short.get(name) ?? name);
    drawn.set(group, {
      key,
      name,
      label,
      colour: givenColours.all.get(key) ?? colourOf(group, trainings),
    });
  }
  return new Map(
    [...groups].flatMap(([id, group]) => {
      const own = drawn.get(group);
      return own ? [[id, own] as const] : [];
    }),
  );
});
