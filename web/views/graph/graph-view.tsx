import { graphFunctions, graphName, graphNode, graphToggled } from "../../state/graph-link.ts";
import { EmptyState, ProblemNote, Waiting } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import type { Owner } from "./owners.ts";
import { colouring, currentOwner, enterModel, reach, simplifies, step } from "./settings.ts";
import { identityOf, type Shown } from "./shown.ts";
import { Sidebar } from "./sidebar.tsx";
import { Stage } from "./stage.tsx";
import { Toolbar } from "./toolbar.tsx";
import "./graph.css";

function useShown(owner: Owner) {
  const trail = graphFunctions.value;
  const request = {
    of: {
      graph: graphName.value,
      function: trail.at(-1) ?? "",
      simplifies: simplifies.value,
    },
    toggled: graphToggled.value,
    selected: graphNode.value,
    reach: reach.value,
    colouring: colouring.value === "auto" ? null : colouring.value,
    step: step.value,
  };
  return useQuery(async (): Promise<Shown | undefined> => {
    if (await enterModel(owner)) return undefined; // The new place asks again.
    const scene = await owner.unit.ask("graph.scene", request);
    const fades = scene.selected !== null && request.reach !== "neighbours";
    return {
      owner,
      of: { ...request.of, graph: scene.graph },
      trail,
      scene,
      selected: request.selected,
      fades,
    };
  }, [owner.revision, JSON.stringify([request, trail])]);
}

function GraphOf({ owner }: { owner: Owner }) {
  const { value, problem } = useShown(owner);
  const shown = value?.owner.id === owner.id ? value : undefined;
  return (
    <div class="graph-view stack">
      <Toolbar owner={owner} shown={shown} />
      <ProblemNote problem={problem ?? shown?.scene.step_problem ?? undefined} />
      {!shown && !problem && <Waiting>Laying out the graph</Waiting>}
      {shown?.scene.nodes === 0 && <EmptyState>This graph has no nodes.</EmptyState>}
      {shown && shown.scene.nodes > 0 && (
        <div class="graph-body" key={`${owner.id} ${shown.of.graph}`}>
          <Stage key={identityOf(shown)} scene={shown.scene} fades={shown.fades} />
          <Sidebar shown={shown} />
        </div>
      )}
    </div>
  );
}

export function GraphView() {
  const owner = currentOwner.value;
  return owner ? <GraphOf owner={owner} /> : null;
}
