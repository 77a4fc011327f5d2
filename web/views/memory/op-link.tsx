import type { OpReport } from "#api";
import { showInGraph } from "../../state/graph-link.ts";
import type { Shown } from "./settings.ts";

type Props = { shown: Shown; op: OpReport; suffix?: string };

/** An op's name, which leads to its node if the graph has one. */
export function OpLink({ shown: { owner, step }, op, suffix = "" }: Props) {
  const name = <bdi>{op.name + suffix}</bdi>;
  if (!op.node) {
    return (
      <span class="memory-op mono clipped at-start" title={`${op.name} is not in the graph`}>
        {name}
      </span>
    );
  }
  return (
    <button
      type="button"
      class="memory-op link mono clipped at-start"
      title={`Show ${op.name} in the graph`}
      onClick={() =>
        showInGraph(owner.name, op.node, step.graph_name, op.function ? [op.function] : [])
      }
    >
      {name}
    </button>
  );
}
