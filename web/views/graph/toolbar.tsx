import { ChevronRight, Download, FoldVertical } from "lucide-preact";
import { Fragment } from "preact";
import type { GraphColouring } from "#api";
import {
  graphFunctions,
  graphName,
  ownerKey,
  shortFunctionName,
  showInGraph,
} from "../../state/graph-link.ts";
import { setter } from "../../state/setter.ts";
import { Dropdown, IconButton, Subject, Toggle } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { type Owner, owners } from "./owners.ts";
import { saveSvg } from "./save-svg.tsx";
import { colouring, reach, showFunctions, simplifies, step } from "./settings.ts";
import type { Shown } from "./shown.ts";

const COLOURINGS: Record<GraphColouring, string> = {
  op_type: "Colour: op type",
  device: "Colour: device",
  time: "Colour: time",
  memory: "Colour: memory",
  health: "Colour: health",
};
const REACHES = [
  ["neighbours", "Trace: neighbours"],
  ["upstream", "Trace: upstream"],
  ["downstream", "Trace: downstream"],
  ["both", "Trace: both ways"],
] as const;

type Props = { owner: Owner; shown: Shown | undefined };

/** Which unit, which of its graphs, and the functions that were entered. */
function Whereabouts({ owner, shown }: Props) {
  const { value: listed } = useQuery(
    async () => ({ id: owner.id, graphs: await owner.unit.ask("graph.list", {}) }),
    [owner.revision],
  );
  const graphs = listed?.id === owner.id ? listed.graphs : [];
  const current = graphs.find(({ name }) => name === graphName.value) ?? graphs[0];
  const trail = graphFunctions.value;
  const labelOf = (name: string) =>
    graphs
      .find((graph) => graph.name === name)
      ?.label.split(" › ")
      .at(-1) ?? shortFunctionName(name);
  return (
    <nav class="graph-trail" aria-label="Which graph">
      <Subject
        label="Run, model or dump"
        value={ownerKey(owner)}
        options={owners.value.map((other) => [ownerKey(other), ownerKey(other)] as const)}
        onChange={(key) => showInGraph(key, "")}
      />
      {graphs.length > 1 && (
        <Dropdown
          label="Graph"
          value={shown?.scene.graph ?? current?.name}
          options={graphs.map(({ name, label }) => [name, label] as const)}
          onChange={(name) => showInGraph(ownerKey(owner), "", name)}
        />
      )}
      {trail.length > 0 &&
        ["Top", ...trail.map(labelOf)].map((label, depth) => (
          <Fragment key={depth}>
            {depth > 0 && <ChevronRight size={13} />}
            {depth === trail.length ? (
              <span class="mono clipped" aria-current="location">
                {label}
              </span>
            ) : (
              <button
                type="button"
                class="link mono clipped"
                onClick={() => showFunctions(trail.slice(0, depth))}
              >
                {label}
              </button>
            )}
          </Fragment>
        ))}
    </nav>
  );
}

export function Toolbar({ owner, shown }: Props) {
  const scene = shown?.scene;
  return (
    <div class="toolbar">
      <Whereabouts owner={owner} shown={shown} />
      <span class="spacer" />
      {scene && scene.steps.length > 1 && (
        <Dropdown
          label="Step or call"
          value={scene.step}
          options={scene.steps.map((tag) => [tag, tag] as const)}
          onChange={setter(step)}
        />
      )}
      {scene && (
        <Dropdown
          label="Colour by"
          value={scene.colouring}
          options={scene.colourings.map((choice) => [choice, COLOURINGS[choice]] as const)}
          onChange={setter(colouring)}
        />
      )}
      <Dropdown
        label="Trace from the selection"
        value={reach.value}
        options={REACHES}
        onChange={setter(reach)}
      />
      <Toggle
        state={simplifies}
        title="Merge constants into their consumers, and set gradients, optimisers and savers aside"
      >
        Simplify
      </Toggle>
      <IconButton
        icon={FoldVertical}
        label="Fold as at first"
        onClick={() => showFunctions(graphFunctions.value)}
      />
      <button
        type="button"
        class="button"
        disabled={!shown}
        onClick={() => shown && saveSvg(shown.scene, shown.fades, `${owner.name} graph`)}
      >
        <Download size={14} /> Save as SVG
      </button>
    </div>
  );
}
