import { someTag, type View } from "../../state/view.ts";

export const view: View = {
  name: "Hyperparameters",
  rank: 60,
  kinds: ["run"],
  hasData: () => someTag((tag) => tag.is_scalar || tag.plugin === "hparams"),
  load: async () => (await import("./hyperparameters-view.tsx")).HyperparametersView,
};
