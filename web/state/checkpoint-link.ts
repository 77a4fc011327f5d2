// Which checkpoint the Checkpoints view shows, and what of it.
import { batch, computed } from "@preact/signals";
import { addressed, addressedChoice } from "./address.ts";
import { compareNames } from "./natural-order.ts";
import { checkpoints, type OpenCheckpoint } from "./units.ts";
import { chosenView } from "./view.ts";

export const checkpointName = addressed("checkpoint", "");
export const checkpointPanel = addressedChoice("checkpoint_panel", [
  "objects",
  "health",
  "compare",
]);
/** A tensor's key, or an object's path as it stands in keys. Empty for the root. */
export const checkpointObject = addressed("object", "");

const folderOfCheckpoint = ({ name }: OpenCheckpoint): string =>
  name.slice(0, name.lastIndexOf("/") + 1);

/** Those that the state file no longer lists are taken to be older than those that it does. */
const ageOf = ({ summary: { place } }: OpenCheckpoint) =>
  place.position ?? (place.is_latest ? Number.MAX_SAFE_INTEGER : -1);

/** Folder by folder, oldest first: as the state file lists them, and else by their names. */
export const checkpointsInOrder = computed(() =>
  checkpoints.value.toSorted(
    (a, b) =>
      compareNames(folderOfCheckpoint(a), folderOfCheckpoint(b)) ||
      ageOf(a) - ageOf(b) ||
      compareNames(a.name, b.name),
  ),
);

/** The one named in the address, or else the latest of the first folder. */
export const chosenCheckpoint = computed((): OpenCheckpoint | undefined => {
  const all = checkpointsInOrder.value;
  const first = all[0] && folderOfCheckpoint(all[0]);
  const series = all.filter((open) => folderOfCheckpoint(open) === first);
  const latest = series.find(({ summary }) => summary.place.is_latest) ?? series.at(-1);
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
