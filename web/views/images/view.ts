import { someTag, type View } from "../../state/view.ts";

export const view: View = {
  name: "Images",
  rank: 30,
  kinds: ["run"],
  hasData: () => someTag((tag) => tag.plugin === "images"),
  load: async () => (await import("./images-view.tsx")).ImagesView,
};
