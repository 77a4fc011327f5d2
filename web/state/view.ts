import type { FunctionComponent } from "preact";
import type { TagSummary, UnitKind } from "#api";
import { addressed } from "./address.ts";
import { runs } from "./units.ts";

/** What web/views/NAME/view.ts exports as `view`. The shell finds these files by itself. */
export type View = {
  name: string;
  /** Tabs stand in this order, and the page opens on the first that has data. */
  rank: number;
  /** The kinds of unit that it shows. */
  kinds: UnitKind[];
  /** Whether the page opens on it only when asked to. */
  isOnRequest?: boolean;
  /** Whether it has a card for a tag. */
  showsTag?(tag: TagSummary): boolean;
  /** May read signals. */
  hasData(): boolean;
  /** A dynamic import, so that a view's code is fetched only when it is shown. */
  load(): Promise<FunctionComponent>;
};

/** The name of the user's choice, which holds until a folder is added that it cannot show. */
export const chosenView = addressed("view", "");

export function someTag(test: (tag: TagSummary) => boolean): boolean {
  return runs.value.some((run) => run.summary.tags.some(test));
}

/** For a view that has a card for each tag of some kind. */
export function ofTags(showsTag: (tag: TagSummary) => boolean) {
  return { kinds: ["run"], showsTag, hasData: () => someTag(showsTag) } satisfies Partial<View>;
}
