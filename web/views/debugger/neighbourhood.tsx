import type { NeighbourhoodNode, Value } from "#api";
import { formatHealth, opLabel } from "../../engine/format.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Section } from "./section.tsx";
import { type DumpProps, keyOf, sessionOf } from "./session.ts";

const LEVEL_PX = 46;
const NODE_PX = 22;

/** Levels run down the page, and the nodes of a level share its width. `x` is in percent. */
function layOut(nodes: NeighbourhoodNode[]) {
  const top = Math.min(...nodes.map((node) => node.level));
  return nodes.map((node) => {
    const peers = nodes.filter((other) => other.level === node.level);
    const share = 100 / peers.length;
    return {
      ...node,
      share,
      x: (peers.indexOf(node) + 0.5) * share,
      y: (node.level - top) * LEVEL_PX,
    };
  });
}

/** Two levels of ops either side of a value, coloured by health. */
export function Neighbourhood({ dump, value }: DumpProps & { value: Value }) {
  const { value: nodes, problem } = useQuery(
    () => dump.unit.ask("record.neighbourhood", value),
    [dump.summary, keyOf(value)],
  );
  if (!nodes || nodes.length < 2) return <ProblemNote problem={problem} />;
  const placed = layOut(nodes);
  const height = Math.max(...placed.map((node) => node.y)) + NODE_PX;
  const conditionOf = ({ op }: NeighbourhoodNode) =>
    `is-${op.digest?.health.condition ?? "unknown"}`;

  const edges = placed.slice(1).map((node, i) => {
    const inner = placed[node.inner] ?? node;
    const [from, to] = node.level < 0 ? [node, inner] : [inner, node];
    const middle = (from.y + NODE_PX + to.y) / 2;
    const path = `M${from.x} ${from.y + NODE_PX}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
    return (
      <path
        key={i}
        d={path}
        class={conditionOf(from)}
        stroke-dasharray={node.op.route === "edge" ? "none" : "3 3"}
      />
    );
  });

  return (
    <Section title="Neighbourhood" action={<span class="muted">data flows down</span>}>
      <div class="neighbourhood" style={{ height: `${height}px` }}>
        <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden="true">
          {edges}
        </svg>
        {placed.map((node, i) => {
          const { name, op_type, digest } = node.op;
          const label = op_type || digest ? opLabel(digest ?? node.op) : name;
          return (
            <button
              key={i}
              type="button"
              class={`clipped ${conditionOf(node)}`}
              aria-current={i === 0}
              disabled={!digest}
              title={[label, name, digest ? formatHealth(digest.health) : "not recorded"]
                .filter(Boolean)
                .join("\n")}
              style={{
                left: `${node.x}%`,
                top: `${node.y}px`,
                maxWidth: `calc(${node.share}% - 4px)`,
              }}
              onClick={() => digest && sessionOf(dump).goTo(digest.value)}
            >
              {label}
              {digest?.health.faults && ` · ${digest.health.faults}`}
            </button>
          );
        })}
      </div>
    </Section>
  );
}
