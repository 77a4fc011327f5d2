import type { View } from "../../state/view.ts";
import { owners } from "./owners.ts";

export const view: View = {
  name: "Graph",
  rank: 62,
  kinds: ["run", "model", "dump"],
  hasData: () => owners.value.length > 0,
  load: async () => (await import("./graph-view.tsx")).GraphView,
};
