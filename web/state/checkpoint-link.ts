// Which checkpoint the Checkpoints view shows, and what of it.

import { batch, computed } from "@preact/signals";
import {
  folderOfCheckpoint,
  groupSeries,
  inOrderOfSaving,
} from "../engine/joining/checkpoint-series.ts";
import { addressed, addressedChoice } from "./address.ts";
import { followName } from "./renames.ts";
import { checkpoints, type OpenCheckpoint } from "./units.ts";
import { chosenView } from "./view.ts";

export const checkpointName = addressed("checkpoint", "");
followName(checkpointName);
export const checkpointPanel = addressedChoice("checkpoint_panel", [
  "objects",
  "health",
  "compare",
]);
/** A tensor's key, or an object's path as it stands in keys. Empty for the root. */
export const checkpointObject = addressed("object", "");

export const checkpointsInOrder = computed(() => inOrderOfSaving(checkpoints.value));

/** The one named in the address, or else the latest of the first folder's series. */
export const chosenCheckpoint = computed((): OpenCheckpoint | undefined => {
  const all = checkpointsInOrder.value;
  const first = all[0] && folderOfCheckpoint(all[0]);
  const neighbours = all.filter((open) => folderOfCheckpoint(open) === first);
  const last = neighbours.at(-1);
  // The members of a series may each have a folder.
  const series = groupSeries(all).find((members) => members.some((open) => open === last));
  const latest = neighbours.find(({ summary }) => summary.place.is_latest) ?? series?.at(-1);
  return all.find(({ name }) => name === checkpointName.value) ?? latest;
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
