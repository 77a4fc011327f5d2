import { checkpoints } from "../../state/units.ts";
import type { View } from "../../state/view.ts";

export const view: View = {
  name: "Checkpoints",
  rank: 55,
  kinds: ["checkpoint"],
  hasData: () => checkpoints.value.length > 0,
  load: async () => (await import("./checkpoints-view.tsx")).CheckpointsView,
};
