// What goes into a saved page.
import { filesToShare } from "../engine/shared-formats.ts";
import type { Contents } from "../sources/saved-page.ts";
import { wholeView } from "../state/address.ts";
import { shownRuns } from "../state/run-choice.ts";
import { type Named, openUnits } from "../state/units.ts";
import { currentView } from "./views.ts";

type AnyUnit = Named<unknown>;

/** The runs that are shown. Of the rest, what the view shows: checkpoints can be huge. */
export function likelyChoice(): AnyUnit[] {
  const shown = new Set(shownRuns.value.map((run) => run.id));
  const viewed = openUnits.value.filter(({ id, unit: { plan } }) =>
    plan.kind === "run" ? shown.has(id) : currentView.value?.kinds.includes(plan.kind),
  );
  // A projector names the index of a checkpoint that may hold its vectors.
  const isNeeded = ({ origin, unit: { plan } }: AnyUnit) =>
    viewed.some(
      (other) => other.origin === origin && other.unit.plan.files.includes(plan.files[0] ?? ""),
    );
  const others = openUnits.value.filter(({ unit }) => unit.plan.kind === "checkpoint");
  return [...viewed, ...others.filter(isNeeded)];
}

/** The choice of runs is spelled afresh, since it may name those that were left out. */
function viewOf(chosen: AnyUnit[]): string {
  const view = wholeView();
  const ids = new Set(chosen.map(({ id }) => id));
  const shown = shownRuns.value.filter(({ id }) => ids.has(id)).map(({ name }) => name);
  view.set("view", currentView.value?.name ?? "");
  view.delete("reload_interval");
  view.delete("shown");
  if (shown.length > 0) view.set("shown", JSON.stringify(["only", ...shown]));
  else view.delete("runs");
  return view.toString();
}

/** Several folders become one that holds them, so that every run keeps its name. */
export function contentsOf(chosen: AnyUnit[]): Contents {
  const origins = new Set(openUnits.value.map(({ origin }) => origin));
  const files = new Map<string, () => Promise<Blob>>();
  for (const { origin, unit, paths, readFile } of chosen) {
    for (const path of filesToShare(unit.plan, paths))
      files.set(origins.size > 1 ? `${origin}/${path}` : path, () => readFile(path));
  }
  return {
    name: [...new Set(chosen.map(({ origin }) => origin))].join(", "),
    view: viewOf(chosen),
    files: [...files].map(([path, read]) => ({ path, read })),
  };
}
