import { someTag, type View } from "../../state/view.ts";
import { isPlainTensor } from "./plain-tensors.ts";

export const view: View = {
  name: "Tensors",
  rank: 90,
  kinds: ["run"],
  hasData: () => someTag(isPlainTensor),
  load: async () => (await import("./tensors-view.tsx")).TensorsView,
};
