import type { GraphAddress, GraphScene } from "#api";
import type { Owner } from "./owners.ts";

/** A scene with what it was asked for, so that the parts of the view never disagree. */
export type Shown = {
  owner: Owner;
  of: GraphAddress;
  /** The functions that were entered, outermost first. */
  trail: string[];
  scene: GraphScene;
  selected: string;
  fades: boolean;
};

/** Changes when another graph is shown. */
export const identityOf = ({ owner, of }: Shown): string =>
  JSON.stringify([owner.id, of.graph, of.function]);
