import { ofTags, type View } from "../../state/view.ts";
import { isPlainTensor } from "./plain-tensors.ts";

export const view: View = {
  name: "Tensors",
  rank: 90,
  ...ofTags(isPlainTensor),
  load: async () => (await import("./tensors-view.tsx")).TensorsView,
};
