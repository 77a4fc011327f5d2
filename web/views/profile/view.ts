import { traces } from "../../state/profiles.ts";
import type { View } from "../../state/view.ts";

export const view: View = {
  name: "Profile",
  rank: 61,
  kinds: ["profile"],
  hasData: () => traces.value.length > 0,
  load: async () => (await import("./profile-view.tsx")).ProfileView,
};
