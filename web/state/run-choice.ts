// Which runs are drawn, and in which colours. All views share this.
import { computed } from "@preact/signals";
import { addressedList } from "./address.ts";
import { runFilter } from "./filters.ts";
import { matcherOf } from "./patterns.ts";
import { type OpenRun, runs } from "./units.ts";

/** More lines than this say nothing, so further runs start out hidden. */
const SHOWN_AT_FIRST = 100;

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

/** By name: ["only", ...] or ["except", ...], whichever is shorter. Empty before any choice. */
const choice = addressedList("shown");

export const listedRuns = computed(() => {
  const matches = matcherOf(runFilter.value);
  return runs.value.filter((run) => matches(run.name));
});

const isChosen = computed(() => {
  const [kind, ...names] = choice.value;
  const named = new Set(
    kind ? names : listedRuns.value.slice(0, SHOWN_AT_FIRST).map((run) => run.name),
  );
  return (run: OpenRun) => named.has(run.name) !== (kind === "except");
});

export const shownRuns = computed(() => listedRuns.value.filter(isChosen.value));

/** Shows or hides each of `affected`, and leaves the other runs as they are. */
export function showRuns(affected: readonly OpenRun[], isShown: (run: OpenRun) => boolean): void {
  const ids = new Set(affected.map((run) => run.id));
  const sides = { only: ["only"], except: ["except"] };
  for (const run of runs.value) {
    sides[(ids.has(run.id) ? isShown(run) : isChosen.value(run)) ? "only" : "except"].push(
      run.name,
    );
  }
  choice.value = sides.only.length < sides.except.length ? sides.only : sides.except;
}

/** The nth of an endless series of distinct colours. */
export function nthColour(n: number): string {
  // A golden share of the hues that are neither red nor amber.
  const stride = 260 * 0.382;
  return PALETTE[n] ?? `hsl(${(70 + ((n * stride) % 260)).toFixed(0)} 55% ${45 + (n % 3) * 7}%)`;
}

/** A run keeps its colour whatever is filtered, hidden or added. */
export const colourOf = ({ id }: OpenRun): string => nthColour(id);
