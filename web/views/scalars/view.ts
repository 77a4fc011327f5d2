import { someTag, type View } from "../../state/view.ts";

export const view: View = {
  name: "Scalars",
  rank: 10,
  kinds: ["run"],
  hasData: () => someTag((tag) => tag.is_scalar),
  load: async () => (await import("./scalars-view.tsx")).ScalarsView,
};
