import { ofTags, type View } from "../../state/view.ts";

export const view: View = {
  name: "Histograms",
  rank: 20,
  ...ofTags((tag) => tag.plugin === "histograms"),
  load: async () => (await import("./histograms-view.tsx")).HistogramsView,
};
