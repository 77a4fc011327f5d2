import { addressed } from "./address.ts";
import { chosenView } from "./view.ts";

/** The name of the unit whose graph is shown, which of its graphs, and the selected node. */
export const graphOwner = addressed("graph_of", "");
export const graphName = addressed("graph", "");
export const graphNode = addressed("node", "");

/** Shows a node in the Graph view. `graph` may be left out for the unit's main graph. */
export function showInGraph(owner: string, node: string, graph = ""): void {
  graphOwner.value = owner;
  graphName.value = graph;
  graphNode.value = node;
  chosenView.value = "Graph";
}
