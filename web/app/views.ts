import { computed, effect } from "@preact/signals";
import { loadPart } from "../sources/app-parts.ts";
import { latestKinds } from "../state/loading.ts";
import { chosenView, type View } from "../state/view.ts";

const VIEWS = Object.values(
  import.meta.glob<View>("../views/*/view.ts", { eager: true, import: "view" }),
).sort((a, b) => a.rank - b.rank);

export const availableViews = computed(() => VIEWS.filter((view) => view.hasData()));

const suitsLatest = (view: View) => view.kinds.some((kind) => latestKinds.value.includes(kind));
const opensLatest = (view: View) => !view.isOnRequest && suitsLatest(view);

/** Fetches a view before it is shown. A failure is reported if it ever is. */
function prefetch(view: View | undefined): void {
  if (view) loadPart(view.load).catch(() => {});
}

export const loadLikeliestView = () => prefetch(VIEWS.find((view) => view.name === "Scalars"));

effect(() => {
  const chosen = VIEWS.find((view) => view.name === chosenView.peek());
  if (latestKinds.value.length > 0 && chosen && !suitsLatest(chosen)) chosenView.value = "";
  // Fetch the likely view while the folder is read.
  prefetch(VIEWS.find(opensLatest));
});

export const currentView = computed(() => {
  const views = availableViews.value;
  const unasked = views.find(opensLatest) ?? views.find((view) => !view.isOnRequest);
  return views.find((view) => view.name === chosenView.value) ?? unasked ?? views[0];
});
