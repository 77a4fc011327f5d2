import type { GraphDetail, GraphHealth } from "#api";
import { counted, formatBytes, formatCount } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import { showTrace } from "../../state/debugger-link.ts";
import { CopyButton, Facts, ProblemNote } from "../../widgets/controls.tsx";
import { TensorViewer } from "../../widgets/tensor/tensor-viewer.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Functions, Mentions, Part, ShortList } from "./detail-lists.tsx";
import { activate } from "./settings.ts";
import type { Shown } from "./shown.ts";

const KINDS = {
  node: "Node",
  scope: "Scope",
  series: "Repeated siblings",
  part: "Consecutive nodes",
};

function Health({ health, dump }: { health: GraphHealth; dump: string }) {
  const { faults, is_known, traces, bad_traces, trace } = health;
  if (trace === null) return <>not traced</>;
  const all = counted(traces, "trace");
  return (
    <>
      {faults ? (
        <span
          class={faults.includes("NaN") ? "is-nan" : "is-inf"}
        >{`${faults} in ${formatCount(bad_traces)} of ${all}`}</span>
      ) : (
        `${is_known ? "finite" : "not recorded"} in ${all}`
      )}
      <br />
      <button type="button" class="link" onClick={() => showTrace(dump, trace)}>
        Show the first in the Debugger
      </button>
    </>
  );
}

function Heading({ shown, detail }: { shown: Shown; detail: GraphDetail }) {
  const { scene, owner } = shown;
  const { name, kind, outputs, micros, bytes, health } = detail;
  const box = name ? scene.boxes[scene.selected ?? -1] : undefined;
  const isEstimate = !scene.colourings.includes("time");
  const numbered = (text: string, slot: number) =>
    outputs.length > 1 ? `${slot}: ${text || "?"}` : text;
  return (
    <header>
      <div>
        <h2 class="clipped" aria-live="polite">
          {name ? detail.type || KINDS[kind] : scene.function_label || "Whole graph"}
        </h2>
        <span class="spacer" />
        {box && box.kind !== "node" && (
          <button type="button" class="button" onClick={() => activate(scene, box)}>
            {box.is_open ? "Fold" : "Unfold"}
          </button>
        )}
        {name && <CopyButton label="Copy the name" text={() => name} />}
      </div>
      <Facts
        entries={{
          Name: name && <span class="mono">{name}</span>,
          Nodes: kind !== "node" && formatCount(detail.nodes),
          Device: detail.device && <span class="mono">{detail.device}</span>,
          Output:
            outputs.some(Boolean) &&
            outputs.map((text, slot) => (
              <div key={slot} class="mono">
                {numbered(text, slot)}
              </div>
            )),
          Time: micros !== null && formatMicros(micros),
          Memory:
            bytes !== null &&
            `${formatBytes(bytes)} of outputs${isEstimate ? " whose shape and dtype are known" : ""}`,
          Health: health && <Health health={health} dump={owner.name} />,
        }}
      />
    </header>
  );
}

export function Details({ shown }: { shown: Shown }) {
  const { owner, of, scene, selected } = shown;
  const { value: detail, problem } = useQuery(
    () => owner.unit.ask("graph.detail", { of, selected, step: scene.step }),
    [owner.revision, selected, scene.step, of.simplifies],
  );
  if (!detail) return <ProblemNote problem={problem} />;
  const { name, attributes } = detail;
  return (
    <section key={name} class="graph-details" aria-label="Details">
      {selected && scene.selected === null && (
        <p class="graph-part muted" role="status">{`This graph has no node '${selected}'.`}</p>
      )}
      <Heading shown={shown} detail={detail} />
      <Functions title={name ? "Calls" : "Functions"} functions={detail.functions} />
      {attributes.map(
        ({ name: attribute, is_tensor }) =>
          is_tensor && (
            <Part key={attribute} title={attribute === "value" ? "Value" : attribute}>
              <TensorViewer
                unit={owner.unit}
                tensor={{
                  constant: { graph: of.graph, function: of.function, node: name, attribute },
                }}
                name={name}
              />
            </Part>
          ),
      )}
      <Mentions title="Inputs" mentions={detail.inputs} scene={scene} />
      <Mentions title="Consumers" mentions={detail.consumers} scene={scene} />
      {attributes.length > 0 && (
        <Part title="Attributes">
          <dl class="facts mono">
            {attributes.map(({ name, text }, i) => (
              <div key={i}>
                <dt>{name}</dt>
                <dd>{text}</dd>
              </div>
            ))}
          </dl>
        </Part>
      )}
      <ShortList title="Op types" items={detail.types}>
        {({ type, count }) => (
          <>
            <span class="mono clipped">{type}</span>
            <span class="muted">{formatCount(count)}</span>
          </>
        )}
      </ShortList>
      {!name && (
        <p class="graph-part muted">
          Click a box for its details. Double-click to unfold a scope or enter a function. Drag to
          pan, and pinch or hold Ctrl with the wheel to zoom.
        </p>
      )}
    </section>
  );
}
