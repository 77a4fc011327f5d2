import { someTag, type View } from "../../state/view.ts";

export const view: View = {
  name: "Text",
  rank: 50,
  kinds: ["run"],
  hasData: () => someTag((tag) => tag.plugin === "text"),
  load: async () => (await import("./text-view.tsx")).TextView,
};
