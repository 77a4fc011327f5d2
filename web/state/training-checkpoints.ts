// The checkpoints that each training saved, with their steps and their health.
import { computed } from "@preact/signals";
import { savesOfTraining } from "../engine/joining/checkpoint-places.ts";
import {
  folderOfCheckpoint,
  type Milestone,
  milestonesOf,
} from "../engine/joining/checkpoint-series.ts";
import { allSeries, healthOf } from "./checkpoint-scans.ts";
import { type OpenCheckpoint, type OpenTraining, wholeTrainings } from "./units.ts";

/** By folder, the longest series that counts anything. A folder of one save counts as its parent. */
const seriesByFolder = computed(() => {
  const found = new Map<string, OpenCheckpoint[]>();
  for (const series of allSeries.value.toSorted((a, b) => a.length - b.length)) {
    const [first, last] = [series[0], series.at(-1)];
    const counts = milestonesOf(series).some(
      ({ step, epoch, counter }) => (step ?? epoch ?? counter) !== null,
    );
    if (!first || !last || !counts) continue;
    const [own, other] = [first, last].map(({ unit }) => folderOfCheckpoint(unit.plan).split("/"));
    const shared = own?.filter((part, i) => part && part === other?.[i]) ?? [];
    found.set([first.origin, ...shared].join("/"), series);
  }
  return found;
});

const folderOf = ({ origin, summary }: OpenTraining) => `${origin}/${summary.name}`;

/** Oldest first. Empty unless the paths make it clear which they are. Reads signals. */
export function milestonesOfTraining(training: OpenTraining): Milestone<OpenCheckpoint>[] {
  const isOfOrigin = (folder: string) => `${folder}/`.startsWith(`${training.origin}/`);
  const saves = [...seriesByFolder.value.keys()].filter(isOfOrigin);
  if (saves.length === 0) return [];
  const trainings = wholeTrainings.value.map(folderOf).filter(isOfOrigin);
  const folder = savesOfTraining(folderOf(training.whole ?? training), trainings, saves);
  return milestonesOf(seriesByFolder.value.get(folder ?? "") ?? [], healthOf);
}
