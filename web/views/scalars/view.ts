import { ofTags, type View } from "../../state/view.ts";

export const view: View = {
  name: "Scalars",
  rank: 10,
  ...ofTags((tag) => tag.is_scalar),
  load: async () => (await import("./scalars-view.tsx")).ScalarsView,
};
