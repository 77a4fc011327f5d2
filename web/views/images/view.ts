import { ofTags, type View } from "../../state/view.ts";

export const view: View = {
  name: "Images",
  rank: 30,
  ...ofTags((tag) => tag.plugin === "images"),
  load: async () => (await import("./images-view.tsx")).ImagesView,
};
