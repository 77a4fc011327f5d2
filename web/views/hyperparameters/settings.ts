// What the user has chosen in this view. A column is named by its key, such as "hp:lr".
import type { Signal } from "@preact/signals";
import { addressed, addressedChoice, isTextList } from "../../state/address.ts";

type Pairs = [string, string][];

const isPairs = (value: unknown): value is Pairs =>
  Array.isArray(value) && value.every((pair) => isTextList(pair) && pair.length === 2);

/** Texts by name, kept as pairs because a name from a log may be anything. */
class TextsByName {
  readonly #pairs: Signal<Pairs>;

  constructor(name: string) {
    this.#pairs = addressed<Pairs>(name, [], { accepts: isPairs });
  }

  get(name: string): string {
    return this.#pairs.value.find(([other]) => other === name)?.[1] ?? "";
  }

  /** Empty text removes the name. */
  set(name: string, text: string): void {
    const others = this.#pairs.value.filter(([other]) => other !== name);
    this.#pairs.value = text ? [...others, [name, text]] : others;
  }

  clear(): void {
    this.#pairs.value = [];
  }
}

/** Null until the user chooses. */
const chosenList = (name: string) =>
  addressed<string[] | null>(name, null, { accepts: (value) => isTextList(value) });

export const plot = addressedChoice("hp_plot", ["none", "parallel", "scatter"]);
export const colourChoice = addressedChoice("hp_colour", ["auto", "run", "metric"]);
export const metricChoice = chosenList("hp_metrics");
export const axisChoice = chosenList("hp_axes");
export const xChoice = addressed("hp_x", "");
export const yChoice = addressed("hp_y", "");
/** Null until the user chooses. */
export const differingChoice = addressed<boolean | null>("hp_differing", null, {
  accepts: (value) => typeof value === "boolean",
});

/** A column's key, after "-" for descending order. */
export const sortChoice = addressed("hp_sort", "name");

/** "min" or "max", by metric. */
export const goalChoices = new TextsByName("hp_goals");
/** "log" or "linear", by column. */
export const scaleChoices = new TextsByName("hp_scales");
/** What conditions.ts reads, by column. */
export const conditions = new TextsByName("hp_filters");
