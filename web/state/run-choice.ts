// Which runs are drawn, and in which colours. All views share this.
import { computed, signal } from "@preact/signals";
import { type OpenRun, runs } from "./units.ts";

/** More lines than this say nothing, so further runs start out hidden. */
const SHOWN_AT_FIRST = 50;

// Red and amber are left to NaN and Inf.
const PALETTE = [
  "#3b7cf0",
  "#14a38b",
  "#a55eea",
  "#e0659f",
  "#7a9c1e",
  "#22a7d6",
  "#a0714f",
  "#7d8799",
];

export const runFilter = signal("");
const choices = signal<ReadonlyMap<number, boolean>>(new Map());

/** Every word of the filter must be in the text, in either case. */
export function matcherOf(filter: string): (text: string) => boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

export const listedRuns = computed(() => {
  const matches = matcherOf(runFilter.value);
  return runs.value.filter((run) => matches(run.name));
});

export const shownRuns = computed(() =>
  listedRuns.value.filter(
    (run, position) => choices.value.get(run.id) ?? position < SHOWN_AT_FIRST,
  ),
);

export function showRuns(chosen: readonly OpenRun[], isShown: (run: OpenRun) => boolean): void {
  choices.value = new Map([
    ...choices.value,
    ...chosen.map((run) => [run.id, isShown(run)] as const),
  ]);
}

/** A run keeps its colour whatever is filtered, hidden or added. */
export function colourOf({ id }: OpenRun): string {
  const goldenAngle = 137.508;
  return (
    PALETTE[id] ?? `hsl(${(70 + ((id * goldenAngle) % 260)).toFixed(0)} 55% ${45 + (id % 3) * 7}%)`
  );
}
