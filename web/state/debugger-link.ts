import { batch } from "@preact/signals";
import type { Value } from "#api";
import { addressed } from "./address.ts";
import { followName } from "./renames.ts";
import { chosenView } from "./view.ts";

/** Where the user is in the Debugger view: the dump's name, a pane, and the key of a value. */
export const shownDump = addressed("dump", "");
export const shownPane = addressed("pane", "");
export const shownRecord = addressed("record", "");
followName(shownDump);

export const recordKey = ({ list, index, position }: Value): string =>
  `${list} ${index} ${position}`;

/** A dump opens on its verdict, unless a value is named. */
export function showInDebugger(dump: string, value?: Value): void {
  batch(() => {
    shownDump.value = dump;
    shownPane.value = value?.list ?? "";
    shownRecord.value = value ? recordKey(value) : "";
    chosenView.value = "Debugger";
  });
}

export const showTrace = (dump: string, index: number): void =>
  showInDebugger(dump, { list: "traces", index, position: 0 });
