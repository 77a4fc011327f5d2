import { Network } from "lucide-preact";
import type { Value } from "#api";
import { ownerKey, showInGraph } from "../../state/graph-link.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { type DumpProps, keyOf } from "./session.ts";

/** Leads from a graph op to its node, and from a call to its graph. */
export function GraphButton({ dump, value }: DumpProps & { value: Value }) {
  const { value: place } = useQuery(
    () => dump.unit.ask("graph.locate", value),
    [dump.summary, keyOf(value)],
  );
  if (!place) return null;
  const show = () => showInGraph(ownerKey(dump), place.node, place.graph);
  return <IconButton icon={Network} label="Show in the graph" onClick={show} />;
}
