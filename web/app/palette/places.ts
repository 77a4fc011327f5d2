// The runs, tags, dumps, profiles and checkpoints that are open.
import { showInCheckpoints } from "../../state/checkpoint-link.ts";
import { showInDebugger } from "../../state/debugger-link.ts";
import { runFilter, tagFilter } from "../../state/filters.ts";
import { matcherOf } from "../../state/patterns.ts";
import { showProfile, traces } from "../../state/profiles.ts";
import { shownRuns, showOnlyRuns, showRuns } from "../../state/run-choice.ts";
import { expanded, showsHeatMap } from "../../state/scalars-link.ts";
import {
  checkpoints,
  dumps,
  mainPartsOf,
  type OpenRun,
  type OpenTraining,
  runs,
  trainings,
} from "../../state/units.ts";
import { chosenView, type View } from "../../state/view.ts";
import { availableViews, currentView } from "../views.ts";
import type { Entry } from "./entry.ts";

/** Stays in the present view if that has a card for one of them. */
function showAlone(parts: OpenRun[]): void {
  const shows = (view: View | undefined) =>
    parts.some(({ summary }) => summary.tags.some((tag) => view?.showsTag?.(tag)));
  runFilter.value = "";
  showOnlyRuns(parts);
  chosenView.value = [currentView.value, ...availableViews.value].find(shows)?.name ?? "Runs";
}

/** The tag itself, unless that would match others too. */
function filterFor(tag: string): string {
  const matches = matcherOf(tag);
  const isAmbiguous = runs.value.some(({ summary }) =>
    summary.tags.some((other) => other.tag !== tag && matches(other.tag)),
  );
  const exact = `^${tag.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}$`;
  return isAmbiguous && matcherOf(exact)(tag) ? exact : tag;
}

function showTag(tag: string, view: View): void {
  const hasIt = (run: OpenRun) =>
    run.summary.tags.some((other) => other.tag === tag && view.showsTag?.(other));
  if (!shownRuns.value.some(hasIt)) {
    runFilter.value = "";
    showRuns(runs.value.filter(hasIt), true);
  }
  tagFilter.value = filterFor(tag);
  expanded.value = "";
  showsHeatMap.value = false;
  chosenView.value = view.name;
}

function tagEntries(view: View): Entry[] {
  const tags = new Set<string>();
  for (const { summary } of view.showsTag ? runs.value : [])
    for (const tag of summary.tags) if (view.showsTag?.(tag)) tags.add(tag.tag);
  return [...tags].map((title) => ({
    kind: "Tag",
    title,
    detail: view.name,
    go: () => showTag(title, view),
  }));
}

function runEntries(training: OpenTraining): Entry[] {
  const entry = (title: string, parts: OpenRun[]) => ({
    kind: "Run",
    title,
    go: () => showAlone(parts),
  });
  const parts = mainPartsOf(training).filter(({ name }) => name !== training.name);
  return [entry(training.name, training.parts), ...parts.map((run) => entry(run.name, [run]))];
}

export function placeEntries(): Entry[] {
  return [
    ...availableViews.value.flatMap(tagEntries),
    ...trainings.value.flatMap(runEntries),
    ...dumps.value.map(({ name }) => ({
      kind: "Dump",
      title: name,
      go: () => showInDebugger(name),
    })),
    ...traces.value.map(({ name }) => ({
      kind: "Profile",
      title: name,
      go: () => showProfile(name),
    })),
    ...checkpoints.value.map(({ name }) => ({
      kind: "Checkpoint",
      title: name,
      go: () => showInCheckpoints(name),
    })),
  ];
}
