import { trainings } from "../../state/units.ts";
import { someTag, type View } from "../../state/view.ts";

export const view: View = {
  name: "Hyperparameters",
  rank: 60,
  kinds: ["run"],
  hasData: () =>
    someTag((tag) => tag.is_scalar || tag.plugin === "hparams") ||
    trainings.value.some(({ summary }) => summary.config_version),
  load: async () => (await import("./hyperparameters-view.tsx")).HyperparametersView,
};
