import { computed, effect } from "@preact/signals";
import { addressed } from "../state/address.ts";
import { latestKinds } from "../state/loading.ts";
import type { View } from "../state/view.ts";

const VIEWS = Object.values(
  import.meta.glob<View>("../views/*/view.ts", { eager: true, import: "view" }),
).sort((a, b) => a.rank - b.rank);

export const availableViews = computed(() => VIEWS.filter((view) => view.hasData()));

/** The name of the user's choice, which holds until a folder is added that it cannot show. */
export const chosenView = addressed("view", "");
effect(() => {
  const kinds = latestKinds.value;
  const chosen = VIEWS.find((view) => view.name === chosenView.peek());
  if (chosen && kinds.length > 0 && !kinds.includes(chosen.kind)) chosenView.value = "";
  // Fetch the likely view while the folder is read.
  VIEWS.find((view) => kinds.includes(view.kind))
    ?.load()
    .catch(() => {});
});

export const currentView = computed(() => {
  const views = availableViews.value;
  const forLatest = views.find((view) => latestKinds.value.includes(view.kind));
  return views.find((view) => view.name === chosenView.value) ?? forLatest ?? views[0];
});
