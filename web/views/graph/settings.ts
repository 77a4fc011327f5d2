import { batch, computed } from "@preact/signals";
import type { GraphBox, GraphScene } from "#api";
import { addressed, addressedChoice, amend } from "../../state/address.ts";
import {
  graphFunctions,
  graphName,
  graphNode,
  graphOwner,
  graphStaysAtTop,
  graphToggled,
  ownerKey,
} from "../../state/graph-link.ts";
import { unitIdOf } from "../../state/units.ts";
import { type Owner, owners } from "./owners.ts";

export const colouring = addressedChoice("graph_colour", [
  "auto",
  "op_type",
  "device",
  "time",
  "memory",
  "health",
]);
export const reach = addressedChoice("graph_trace", [
  "neighbours",
  "upstream",
  "downstream",
  "both",
]);
export const simplifies = addressed("graph_simplify", true);
export const step = addressed("graph_step", "");
export const search = addressed("graph_search", "");

const latestOrigin = computed(
  () => owners.value.toSorted((a, b) => unitIdOf(a) - unitIdOf(b)).at(-1)?.origin,
);

/** The one that the address names, else the first of the latest folder. */
export const currentOwner = computed(
  () =>
    owners.value.find((owner) => ownerKey(owner) === graphOwner.value) ??
    owners.value.find(({ origin }) => origin === latestOrigin.value),
);

// A place in one folder's graph means nothing in the next.
let knownOrigin: string | undefined;
latestOrigin.subscribe((origin) => {
  const previous = knownOrigin;
  knownOrigin = origin ?? previous;
  if (previous === undefined || knownOrigin === previous) return;
  batch(() => {
    graphOwner.value = "";
    graphName.value = "";
    showFunctions([]);
    graphStaysAtTop.value = false;
  });
});

/** Keeps open what the last selection opened. */
export function select(scene: GraphScene, key: string): void {
  batch(() => {
    if (String(graphToggled.peek()) !== String(scene.toggled)) graphToggled.value = scene.toggled;
    graphNode.value = key;
  });
}

export function showFunctions(names: string[], node = ""): void {
  batch(() => {
    if (names.length > 0) graphStaysAtTop.value = false;
    else if (currentOwner.peek()?.unit.plan.kind === "model") graphStaysAtTop.value = true;
    graphFunctions.value = names;
    graphToggled.value = [];
    graphNode.value = node;
  });
}

/** Goes on from the top of a SavedModel to its model, unless the address names a place at the top. */
export async function enterModel(owner: Owner): Promise<boolean> {
  const isUndecided = () =>
    owner.id === currentOwner.peek()?.id &&
    graphFunctions.peek().length === 0 &&
    !graphStaysAtTop.peek();
  if (!isUndecided()) return false;
  const trail = await owner.unit.ask("graph.entrance", {});
  if (trail.length === 0 || !isUndecided()) return false;
  const namesPlace = graphNode.peek() !== "" || graphToggled.peek().length > 0;
  if (namesPlace) amend(graphStaysAtTop, true);
  else amend(graphFunctions, trail);
  return !namesPlace;
}

export const enter = (name: string): void => showFunctions([...graphFunctions.peek(), name]);

/** Folds or unfolds a group, or enters the function that a node calls. */
export function activate(scene: GraphScene, box: GraphBox): void {
  if (box.function !== null) enter(box.function);
  if (box.kind === "node") return;
  const others = scene.toggled.filter((key) => key !== box.key);
  batch(() => {
    graphToggled.value = others.length < scene.toggled.length ? others : [...others, box.key];
    graphNode.value = box.key;
  });
}
