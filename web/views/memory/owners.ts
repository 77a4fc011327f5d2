import { computed } from "@preact/signals";
import { recordings } from "../../state/profiles.ts";
import { models, type Named, wholeRuns } from "../../state/units.ts";
import { ownerName } from "./settings.ts";

export const recordedOwners = computed(() =>
  recordings.value.filter(({ summary }) => summary.memory_events > 0),
);

/** All that have a step to show, those with a recorded one first. */
export const owners = computed((): Named<unknown>[] => [
  ...recordedOwners.value,
  ...wholeRuns.value.filter(({ summary }) => summary.traced_steps > 0),
  ...wholeRuns.value.filter(
    ({ summary }) =>
      summary.traced_steps === 0 &&
      (summary.has_graph ||
        summary.tags.some(({ plugin }) => plugin.startsWith("graph_run_metadata"))),
  ),
  ...models.value,
]);

/** The one that the address names, else the first. */
export const currentOwner = computed(
  () => owners.value.find(({ name }) => name === ownerName.value) ?? owners.value[0],
);
