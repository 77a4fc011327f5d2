import { dumps } from "../../state/units.ts";
import type { View } from "../../state/view.ts";

export const view: View = {
  name: "Debugger",
  rank: 0,
  kinds: ["dump"],
  hasData: () => dumps.value.length > 0,
  load: async () => (await import("./debugger-view.tsx")).DebuggerView,
};
