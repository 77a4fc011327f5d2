import type { FunctionComponent } from "preact";
import type { TagSummary } from "#api";
import { runs } from "./units.ts";

/** What web/views/NAME/view.ts exports as `view`. The shell finds these files by itself. */
export type View = {
  name: string;
  /** Tabs stand in this order, and the page opens on the first that has data. */
  rank: number;
  /** The kind of unit that it shows. */
  kind: "run" | "dump";
  /** May read signals. */
  hasData(): boolean;
  /** A dynamic import, so that a view's code is fetched only when it is shown. */
  load(): Promise<FunctionComponent>;
};

export function someTag(test: (tag: TagSummary) => boolean): boolean {
  return runs.value.some((run) => run.summary.tags.some(test));
}
