// The runs, tags, dumps and checkpoints that are open.
import { showInCheckpoints } from "../../state/checkpoint-link.ts";
import { showInDebugger } from "../../state/debugger-link.ts";
import { runFilter, tagFilter } from "../../state/filters.ts";
import { matcherOf } from "../../state/patterns.ts";
import { shownRuns, showOnlyRuns, showRuns } from "../../state/run-choice.ts";
import { expanded } from "../../state/scalars-link.ts";
import { checkpoints, dumps, type OpenRun, runs } from "../../state/units.ts";
import { chosenView, type View } from "../../state/view.ts";
import { availableViews, currentView } from "../views.ts";
import type { Entry } from "./entry.ts";

/** Stays in the present view if that has a card for the run. */
function showRun(run: OpenRun): void {
  const shows = (view: View | undefined) => run.summary.tags.some((tag) => view?.showsTag?.(tag));
  runFilter.value = "";
  showOnlyRuns([run]);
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
  const hasIt = (run: OpenRun) => run.summary.tags.some((other) => other.tag === tag);
  if (!shownRuns.value.some(hasIt)) {
    runFilter.value = "";
    showRuns(runs.value.filter(hasIt), true);
  }
  tagFilter.value = filterFor(tag);
  expanded.value = "";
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

export function placeEntries(): Entry[] {
  return [
    ...availableViews.value.flatMap(tagEntries),
    ...runs.value.map((run) => ({ kind: "Run", title: run.name, go: () => showRun(run) })),
    ...dumps.value.map(({ name }) => ({
      kind: "Dump",
      title: name,
      go: () => showInDebugger(name),
    })),
    ...checkpoints.value.map(({ name }) => ({
      kind: "Checkpoint",
      title: name,
      go: () => showInCheckpoints(name),
    })),
  ];
}
