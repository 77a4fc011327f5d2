import { computed } from "@preact/signals";
import { models, type Named, wholeRuns } from "../../state/units.ts";
import { ownerName } from "./settings.ts";

/** The runs and models that have a step to show, those with a recorded one first. */
export const owners = computed((): Named<unknown>[] => [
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
