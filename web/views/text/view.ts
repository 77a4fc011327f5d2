import { ofTags, type View } from "../../state/view.ts";

export const view: View = {
  name: "Text",
  rank: 50,
  ...ofTags((tag) => tag.plugin === "text"),
  load: async () => (await import("./text-view.tsx")).TextView,
};
