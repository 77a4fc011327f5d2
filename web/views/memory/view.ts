import type { View } from "../../state/view.ts";
import { owners } from "./owners.ts";

export const view: View = {
  name: "Memory",
  rank: 64,
  kinds: ["run", "model", "profile"],
  hasData: () => owners.value.length > 0,
  load: async () => (await import("./memory-view.tsx")).MemoryView,
};
