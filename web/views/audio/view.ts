import { someTag, type View } from "../../state/view.ts";

export const view: View = {
  name: "Audio",
  rank: 40,
  kinds: ["run"],
  hasData: () => someTag((tag) => tag.plugin === "audio"),
  load: async () => (await import("./audio-view.tsx")).AudioView,
};
