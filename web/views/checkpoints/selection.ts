import type { ItemDetails } from "#api";
import { checkpointObject } from "../../state/checkpoint-link.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { type QueryState, useQuery } from "../../widgets/use-query.ts";

/** Items are numbered within their checkpoint, so the two travel together. */
export type Selection = {
  checkpoint: OpenCheckpoint;
  /** Of the root, if nothing is selected or this checkpoint lacks it. */
  details: ItemDetails;
  /** What the address names, if this checkpoint has it, and if it lacks it. */
  found: string | null;
  missing: string | null;
};

export function select(id: string): void {
  checkpointObject.value = id;
}

export function useSelection(checkpoint: OpenCheckpoint): QueryState<Selection> {
  const id = checkpointObject.value;
  return useQuery(async () => {
    const found = await checkpoint.unit.ask("tree.item", { id });
    const details = found ?? (await checkpoint.unit.ask("tree.item", { id: "" }));
    if (!details) throw new Error("This checkpoint has no root.");
    return { checkpoint, details, found: found && id, missing: found ? null : id };
  }, [checkpoint, id]);
}
