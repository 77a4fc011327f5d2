import { ofTags, type View } from "../../state/view.ts";

export const view: View = {
  name: "Audio",
  rank: 40,
  ...ofTags((tag) => tag.plugin === "audio"),
  load: async () => (await import("./audio-view.tsx")).AudioView,
};
