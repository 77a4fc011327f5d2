import { openUnits } from "../../state/units.ts";
import type { View } from "../../state/view.ts";

export const view: View = {
  name: "Overview",
  rank: -1,
  kinds: ["run", "dump", "checkpoint", "model", "projector", "profile"],
  isOnRequest: true,
  hasData: () => openUnits.value.length > 0,
  load: async () => (await import("./overview-view.tsx")).OverviewView,
};
