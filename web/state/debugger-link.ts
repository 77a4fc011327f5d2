import { batch } from "@preact/signals";
import { addressed } from "./address.ts";
import { chosenView } from "./view.ts";

/** Where the user is in the Debugger view: the dump's name, a pane, and the key of a value. */
export const shownDump = addressed("dump", "");
export const shownPane = addressed("pane", "");
export const shownRecord = addressed("record", "");

export function showTrace(dump: string, trace: number): void {
  batch(() => {
    shownDump.value = dump;
    shownPane.value = "traces";
    shownRecord.value = `traces ${trace} 0`;
    chosenView.value = "Debugger";
  });
}
