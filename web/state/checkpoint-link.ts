// Which checkpoint the Checkpoints view shows, and what of it.

import { batch, computed } from "@preact/signals";
import { folderOfCheckpoint, groupSeries } from "../engine/joining/checkpoint-series.ts";
import { addressed, addressedChoice } from "./address.ts";
import { followName } from "./renames.ts";
import { checkpoints, nameOfPath, type OpenCheckpoint } from "./units.ts";
import { chosenView } from "./view.ts";

export const checkpointName = addressed("checkpoint", "");
followName(checkpointName);
export const checkpointPanel = addressedChoice("checkpoint_panel", [
  "objects",
  "health",
  "layers",
  "compare",
]);
/** A tensor's path or key, or an object's path as it stands in keys. Empty for the root. */
export const checkpointObject = addressed("object", "");

/** Data, such as a file of evaluations, is among them and comes last. */
export const checkpointSeries = computed(() => groupSeries(checkpoints.value));
export const checkpointsInOrder = computed(() => checkpointSeries.value.flat());

/** A file of a trainer's folder stands for the folder. */
export const checkpointNamed = (wanted: string): OpenCheckpoint | undefined =>
  checkpoints.value.find(
    ({ name, origin, unit }) =>
      name === wanted || unit.plan.parts.some((part) => nameOfPath(origin, part.name) === wanted),
  );

/** The one named in the address, or else the latest of the first folder's longest series. */
export const chosenCheckpoint = computed((): OpenCheckpoint | undefined => {
  const [first] = checkpointsInOrder.value;
  const isNeighbour = (open: OpenCheckpoint) =>
    !!first &&
    folderOfCheckpoint(open) === folderOfCheckpoint(first) &&
    open.summary.looks_like_data === first.summary.looks_like_data;
  const marked = checkpoints.value.find(
    (open) => isNeighbour(open) && open.summary.place.is_latest,
  );
  // The members of a series may each have a folder.
  const longest = checkpointSeries.value
    .filter((members) => members.some(isNeighbour))
    .sort((a, b) => a.length - b.length)
    .at(-1);
  return checkpointNamed(checkpointName.value) ?? marked ?? longest?.at(-1);
});

export function showInCheckpoints(
  name: string,
  key = "",
  panel: typeof checkpointPanel.value = "objects",
): void {
  batch(() => {
    checkpointName.value = name;
    checkpointObject.value = key;
    checkpointPanel.value = panel;
    chosenView.value = "Checkpoints";
  });
}
