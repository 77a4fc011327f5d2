import { ofTags, type View } from "../../state/view.ts";
import { holdsVertices } from "./parts.ts";

export const view: View = {
  name: "Meshes",
  rank: 80,
  ...ofTags(holdsVertices),
  load: async () => (await import("./meshes-view.tsx")).MeshesView,
};
