import { ofTags, type View } from "../../state/view.ts";

export const view: View = {
  name: "PR Curves",
  rank: 70,
  ...ofTags((tag) => tag.plugin === "pr_curves"),
  load: async () => (await import("./pr-curves-view.tsx")).PrCurvesView,
};
