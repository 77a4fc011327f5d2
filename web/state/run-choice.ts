// Which runs are drawn, and how they look. All views share this.

import { batch, computed } from "@preact/signals";
import { addressedList } from "./address.ts";
import { runFilter } from "./filters.ts";
import { matcherOf } from "./patterns.ts";
import { followNames, followPattern } from "./renames.ts";
import {
  colouringValueOf,
  colouringValues,
  givenColours,
  NO_COLOUR,
  nthSafeColour,
  palette,
  rampColour,
  runKey,
} from "./run-looks.ts";
import { setSplit } from "./splits.ts";
import {
  folderNamesOf,
  mainPartsOf,
  type OpenRun,
  type OpenTraining,
  runs,
  trainings,
  wholeRuns,
  wholeTrainings,
} from "./units.ts";

/** More lines than this say nothing, so further trainings start out hidden. */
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

/**
 * A rule, which also decides about runs that appear later, and the runs that depart from it:
 * ["only", NAME, ...] shows none, and ["except", NAME, ...] shows all. ["first", "+NAME", "-NAME",
 * ...] shows the first SHOWN_AT_FIRST trainings that are listed, as does the empty list.
 */
const spelled = addressedList("shown");

type Rule = "only" | "except" | "first";

/** `exceptions` says by name whether a run is shown. */
type Choice = { rule: Rule; exceptions: Map<string, boolean> };

function parseChoice([kind = "first", ...names]: string[]): Choice {
  if (kind === "first")
    return { rule: kind, exceptions: new Map(names.map((n) => [n.slice(1), n.startsWith("+")])) };
  const rule = kind === "except" ? kind : "only";
  return { rule, exceptions: new Map(names.map((name) => [name, rule === "only"])) };
}

function spellChoice({ rule, exceptions }: Choice): string[] {
  if (rule !== "first") return [rule, ...exceptions.keys()];
  const names = [...exceptions].map(([name, isShown]) => (isShown ? "+" : "-") + name);
  return names.length > 0 ? [rule, ...names] : [];
}

const runsByName = computed(() => new Map(wholeRuns.value.map((run) => [run.name, run])));

followPattern(runFilter);
followNames(spelled, (list, rename) => {
  const { rule, exceptions } = parseChoice(list);
  const renamed = new Map<string, boolean>();
  for (const [name, isShown] of exceptions) {
    const now = rename(name);
    // A link that hides only some folders of a job shows the others, and so the job.
    const run = isShown || now === name ? undefined : runsByName.value.get(now);
    const folders = run ? folderNamesOf(run) : [];
    if (folders.includes(name) && folders.some((other) => exceptions.get(other) !== false))
      continue;
    renamed.set(now, isShown);
  }
  return spellChoice({ rule, exceptions: renamed });
});

/** The names that stand for a run among others, the narrowest first. */
function widerNamesOf(run: OpenRun): string[] {
  const { whole, parts, name, source } = run.training;
  const unsplit = whole?.parts.find(({ part }) => part.label === run.part.label);
  if (unsplit) return [unsplit.name, ...widerNamesOf(unsplit)];
  return [name, source.name].filter((wider) => parts.every((part) => part.name !== wider));
}

function inheritedBy(run: OpenRun, exceptions: Choice["exceptions"]): boolean | undefined {
  if (exceptions.size === 0) return undefined;
  return widerNamesOf(run)
    .map((name) => exceptions.get(name))
    .find((isShown) => isShown !== undefined);
}

/**
 * The folders of a job's attempts are named by time and host, which a short filter would match by
 * chance. So they count only for a filter with a word that is in no run's name.
 */
function asksForFolders(filter: string): boolean {
  const names = runs.value.map(({ name }) => name.toLowerCase());
  const words = filter.toLowerCase().split(/[\\^$.|?*+()[\]{}]/);
  return words.some((word) => !names.some((name) => name.includes(word)));
}

/** The parts that the filter matches, or else all those of a training that it matches. */
export const listedRuns = computed(() => {
  if (!runFilter.value) return runs.value;
  const matches = matcherOf(runFilter.value);
  const seesFolders = asksForFolders(runFilter.value);
  const isMatch = (run: OpenRun) =>
    matches(run.name) || (seesFolders && folderNamesOf(run).some(matches));
  return trainings.value.flatMap((training) => {
    const { name, whole, parts } = training;
    const main = mainPartsOf(training);
    if (main.some(isMatch)) return main.every(isMatch) ? parts : parts.filter(isMatch);
    if (matches(name)) return parts;
    const unsplit = parts.filter((run) => isMatch(run) || widerNamesOf(run).some(matches));
    return unsplit.length === 0 && whole && matches(whole.name) ? parts : unsplit;
  });
});

/** Tells whether a run is of one of the first trainings in `some`. A split one counts once. */
function firstAmong(some: readonly OpenRun[]): (run: OpenRun) => boolean {
  const idOf = ({ training }: OpenRun) => (training.whole ?? training).id;
  const first = new Set([...new Set(some.map(idOf))].slice(0, SHOWN_AT_FIRST));
  return (run) => first.has(idOf(run));
}

export const shownRuns = computed(() => {
  const { rule, exceptions } = parseChoice(spelled.value);
  const followsRule = rule === "first" ? firstAmong(listedRuns.value) : () => rule === "except";
  return listedRuns.value.filter(
    (run) => exceptions.get(run.name) ?? inheritedBy(run, exceptions) ?? followsRule(run),
  );
});

/** Shows or hides these. The other runs stay as they are, as does the rule for new ones. */
export function showRuns(affected: readonly OpenRun[], isShown: boolean): void {
  const { rule, exceptions } = parseChoice(spelled.value);
  // These are among the first under any filter.
  const isFirst = firstAmong(runs.value);
  for (const run of affected) {
    const byRule = rule === "first" ? isFirst(run) || undefined : rule === "except";
    const inherited = inheritedBy(run, exceptions);
    if (isShown === (inherited ?? byRule)) exceptions.delete(run.name);
    else if (inherited === undefined || rule === "first") exceptions.set(run.name, isShown);
    else {
      // These rules cannot spell an exception to an exception, so each run takes its own.
      const wider = widerNamesOf(run).filter((name) => exceptions.has(name));
      for (const other of runs.value)
        if (widerNamesOf(other).some((name) => wider.includes(name)))
          exceptions.set(other.name, inherited);
      for (const name of [...wider, run.name]) exceptions.delete(name);
    }
  }
  spelled.value = spellChoice({ rule, exceptions });
}

/** Joins the pieces of these trainings. Each part is then shown if one of its pieces was. */
export function joinPieces(wholes: readonly OpenTraining[]): void {
  const isPiece = ({ training }: OpenRun) => wholes.some(({ id }) => id === training.whole?.id);
  const shown = new Set(shownRuns.value.filter(isPiece).map((run) => widerNamesOf(run)[0]));
  const { rule, exceptions } = parseChoice(spelled.value);
  for (const { name } of runs.value.filter(isPiece)) exceptions.delete(name);
  const parts = wholes.flatMap((whole) => whole.parts);
  batch(() => {
    spelled.value = spellChoice({ rule, exceptions });
    showRuns(
      parts.filter(({ name }) => shown.has(name)),
      true,
    );
    setSplit(wholes, null);
  });
}

/** Hides every other run, and those that appear later. */
export function showOnlyRuns(wanted: readonly OpenRun[]): void {
  spelled.value = ["only", ...wanted.map(({ name }) => name)];
}

/** All or none of the runs that pass the filter. With no filter that goes for later runs too. */
export function showListedRuns(isShown: boolean): void {
  if (runFilter.value) showRuns(listedRuns.value, isShown);
  else spelled.value = [isShown ? "except" : "only"];
}

/** The nth of an endless series of distinct colours. */
export function nthColour(n: number): string {
  // A golden share of the hues that are neither red nor amber.
  const stride = 260 * 0.382;
  return PALETTE[n] ?? `hsl(${(70 + ((n * stride) % 260)).toFixed(0)} 55% ${45 + (n % 3) * 7}%)`;
}

/** For the trainings that share a unit: the first places in the series that nothing else had. */
const extraColours = new Map<number, number>();

/** A training keeps this colour whatever is filtered, hidden or added. */
function usualColourOf({ id, source }: OpenTraining): string {
  if (id === source.id) return nthColour(id);
  let place = extraColours.get(id);
  if (place === undefined) {
    const taken = new Set([
      ...wholeTrainings.peek().map((one) => one.id),
      ...extraColours.values(),
    ]);
    for (place = 0; taken.has(place); ) place++;
    extraColours.set(id, place);
  }
  return nthColour(place);
}

/** In the palette that is chosen. */
export const nthChosenColour = (n: number): string =>
  palette.value === "safe" ? nthSafeColour(n) : nthColour(n);

/** The safe palette has few colours, so only the trainings that are shown get one. */
const placesAmongShown = computed(() => {
  const ids = new Set(shownRuns.value.map(({ training }) => training.id));
  return new Map([...ids].map((id, place) => [id, place]));
});

/** Undefined unless runs are coloured by a hyperparameter. Numbers go by rank along a ramp. */
export function colourByHparam(training: OpenTraining): string | undefined {
  const { texts, areNumbers } = colouringValues.value;
  if (texts.length === 0) return undefined;
  const value = colouringValueOf(training);
  if (value === undefined) return NO_COLOUR;
  const rank = texts.indexOf(value);
  return areNumbers ? rampColour(rank / Math.max(texts.length - 1, 1)) : nthChosenColour(rank);
}

export function colourOfTraining(training: OpenTraining): string {
  const chosen = givenColours.all.get(runKey(training)) ?? colourByHparam(training);
  if (chosen) return chosen;
  if (palette.value === "usual") return usualColourOf(training);
  const place = placesAmongShown.value.get(training.id);
  return place === undefined ? NO_COLOUR : nthSafeColour(place);
}

export const colourOf = ({ training }: OpenRun): string => colourOfTraining(training);

/**
 * The parts of a training share its colour. This numbers those that have a curve of a tag, from 0,
 * so that they can differ by dashes. Keras's validation has the same number on every chart.
 */
export function partNumberOf(run: OpenRun, tag: string): number {
  if (run.training.parts.length === 1) return 0;
  const rivals = mainPartsOf(run.training).filter(
    ({ part, summary }) => part.label === "train" || summary.tags.some((own) => own.tag === tag),
  );
  return Math.max(rivals.indexOf(run), 0);
}
