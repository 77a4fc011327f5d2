import { computed, effect, signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { latestKinds } from "../state/loading.ts";
import { dumps, runs } from "../state/units.ts";
import { DebuggerView } from "../views/debugger/debugger-view.tsx";
import { RunsView } from "../views/runs/runs-view.tsx";
import { ScalarsView } from "../views/scalars/scalars-view.tsx";

type View = {
  name: string;
  /** The kind of unit that it shows. */
  kind: "run" | "dump";
  hasData(): boolean;
  Component: FunctionComponent;
};

/** The most useful first. */
const VIEWS: View[] = [
  {
    name: "Debugger",
    kind: "dump",
    hasData: () => dumps.value.length > 0,
    Component: DebuggerView,
  },
  {
    name: "Scalars",
    kind: "run",
    hasData: () => runs.value.some((run) => run.summary.tags.some((tag) => tag.is_scalar)),
    Component: ScalarsView,
  },
  { name: "Runs", kind: "run", hasData: () => runs.value.length > 0, Component: RunsView },
];

export const availableViews = computed(() => VIEWS.filter((view) => view.hasData()));

/** The user's choice, which holds until another folder is added. */
export const chosenView = signal<View | null>(null);
effect(() => {
  if (latestKinds.value.length > 0) chosenView.value = null;
});

export const currentView = computed(() => {
  const views = availableViews.value;
  const forLatest = views.find((view) => latestKinds.value.includes(view.kind));
  return views.find((view) => view === chosenView.value) ?? forLatest ?? views[0];
});
