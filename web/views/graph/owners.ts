import { computed } from "@preact/signals";
import { dumps, models, type Named, wholeRuns } from "../../state/units.ts";

export type Owner = Named<unknown>;

/** The units that hold a graph. A dump of eager ops alone has none. */
export const owners = computed((): Owner[] => [
  ...wholeRuns.value.filter(
    ({ summary }) =>
      summary.has_graph || summary.tags.some((tag) => tag.plugin.startsWith("graph_")),
  ),
  ...models.value,
  ...dumps.value.filter(({ summary }) => summary.has_graph),
]);
