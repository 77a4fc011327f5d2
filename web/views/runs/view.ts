import { runs } from "../../state/units.ts";
import type { View } from "../../state/view.ts";

export const view: View = {
  name: "Runs",
  rank: 100,
  kinds: ["run"],
  hasData: () => runs.value.length > 0,
  load: async () => (await import("./runs-view.tsx")).RunsView,
};
