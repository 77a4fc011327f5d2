// Which training the Runs tab is on, and what it shows of it.
import { computed } from "@preact/signals";
import { addressed, addressedChoice } from "../../state/address.ts";
import { followName } from "../../state/renames.ts";
import { listedRuns } from "../../state/run-choice.ts";
import { trainings } from "../../state/units.ts";

export const trainingChoice = addressed("training", "");
export const comparedChoice = addressed("config_compare", "");
export const configSearch = addressed("config_search", "");

/** "auto" is the config, or the tags of a training that has none. */
export const paneChoice = addressedChoice("training_pane", ["auto", "config", "tags"]);

followName(trainingChoice);
followName(comparedChoice);

export const listedTrainings = computed(() => [
  ...new Set(listedRuns.value.map(({ training }) => training)),
]);

export const chosenTraining = computed(() => {
  const listed = listedTrainings.value;
  return listed.find(({ name }) => name === trainingChoice.value) ?? listed[0];
});

/** The one whose config stands beside the chosen one's. The run filter does not hide it. */
export const comparedTraining = computed(() =>
  trainings.value.find(
    (training) => training.name === comparedChoice.value && training !== chosenTraining.value,
  ),
);
