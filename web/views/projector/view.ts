import { checkpoints, projectors } from "../../state/units.ts";
import type { View } from "../../state/view.ts";

export const view: View = {
  name: "Projector",
  rank: 85,
  kinds: ["projector", "checkpoint"],
  hasData: () =>
    projectors.value.length > 0 || checkpoints.value.some(({ summary }) => summary.matrices > 0),
  load: async () => (await import("./projector-view.tsx")).ProjectorView,
};
