import { batch } from "@preact/signals";
import { addressed, addressedList } from "./address.ts";
import { followName } from "./renames.ts";
import { type Named, wholeRuns } from "./units.ts";
import { chosenView } from "./view.ts";

/** The name of the unit whose graph is shown, which of its graphs, and the selected node. */
export const graphOwner = addressed("graph_of", "");
export const graphName = addressed("graph", "");
export const graphNode = addressed("node", "");
followName(graphOwner, " (dump)");

/** The functions that were entered, outermost first. */
export const graphFunctions = addressedList("graph_functions");

/** Keeps a SavedModel at its top, from where it would otherwise go on to its model. */
export const graphStaysAtTop = addressed("graph_top", false);

export const shortFunctionName = (name: string): string => name.replace(/^__inference_/, "");

/** The scopes that are folded or unfolded against their default. */
export const graphToggled = addressedList("graph_toggled");

/** What `graphOwner` calls a unit. A run and a dump may share a folder, and so a name. */
export function ownerKey({ name, unit }: Named<unknown>): string {
  const isNamesake = unit.plan.kind === "dump" && wholeRuns.value.some((run) => run.name === name);
  return isNamesake ? `${name} (dump)` : name;
}

/**
 * Shows a node or a scope in the Graph view. `graph` may be left out for the unit's main graph, and
 * `functions` for a node that is not inside one.
 */
export function showInGraph(
  owner: string,
  node: string,
  graph = "",
  functions: string[] = [],
): void {
  const isSame =
    owner === graphOwner.peek() &&
    graph === graphName.peek() &&
    String(functions) === String(graphFunctions.peek());
  batch(() => {
    if (!isSame) graphToggled.value = [];
    graphOwner.value = owner;
    graphName.value = graph;
    graphFunctions.value = functions;
    graphStaysAtTop.value = false;
    graphNode.value = node;
    chosenView.value = "Graph";
  });
}
