// Units are named by their paths, and with a second folder open by their folders' names too. The
// address holds choices by name, and this keeps each choice with its unit.
import { computed, effect, type Signal } from "@preact/signals";
import { amend } from "./address.ts";
import { pageState } from "./loading.ts";
import { patternOf } from "./patterns.ts";
import { folderNamesOf, openUnits, runs, wholeRuns, wholeTrainings } from "./units.ts";

let lastNames = new Map<number, string>();

const naming = computed(() => {
  /** By the latest change of the open units. */
  const renamed = new Map<string, string>();
  /**
   * From the name that something would have with more folders open, or with its own alone, and
   * from the names of a run's folders.
   */
  const aliases = new Map<string, string>();
  const firstOrigin = openUnits.value[0]?.origin;
  const isPrefixed = openUnits.value.some(({ origin }) => origin !== firstOrigin);
  function addOtherSpelling(origin: string, name: string, meant: string): void {
    if (origin !== firstOrigin) return;
    if (!isPrefixed) aliases.set(`${origin}/${name}`, meant);
    else if (name.startsWith(`${origin}/`)) aliases.set(name.slice(origin.length + 1), meant);
  }
  for (const run of wholeRuns.value) {
    // Files that were chosen without their folders all have the same one.
    if (run.training.source.summary.trainings.length > 1) continue;
    for (const folder of folderNamesOf(run)) {
      aliases.set(folder, run.name);
      addOtherSpelling(run.origin, folder, run.name);
    }
  }
  const pieces = runs.value.flatMap((run) => (run.training.whole ? run : []));
  const all = [...openUnits.value, ...wholeTrainings.value, ...wholeRuns.value, ...pieces];
  for (const { id, name, origin } of all) {
    const old = lastNames.get(id);
    if (old !== undefined && old !== name) renamed.set(old, name);
    addOtherSpelling(origin, name, name);
  }
  lastNames = new Map(all.map(({ id, name }) => [id, name]));
  for (const name of lastNames.values()) aliases.delete(name);
  return { renamed, aliases };
});

type Renames = ReadonlyMap<string, string>;

const NONE: Renames = new Map();

function follow<T>(
  state: Signal<T>,
  update: (value: T, renamed: Renames, aliases: Renames) => T,
): void {
  let seen = naming.peek();
  effect(() => {
    const now = naming.value;
    const renamed = now === seen ? NONE : now.renamed;
    seen = now;
    // During a load, a name that no unit has may be that of one which has yet to arrive.
    const next = update(state.value, renamed, pageState.value === "loading" ? NONE : now.aliases);
    if (JSON.stringify(next) !== JSON.stringify(state.value)) amend(state, next);
  });
}

/**
 * For an addressed signal that holds names of units. `update` returns the value with each of them
 * put through `rename`. That also mends a link, or an earlier history entry, that was made with
 * another number of folders open.
 */
export function followNames<T>(
  state: Signal<T>,
  update: (value: T, rename: (name: string) => string) => T,
): void {
  follow(state, (value, renamed, aliases) =>
    update(value, (name) => renamed.get(name) ?? aliases.get(name) ?? name),
  );
}

/** For one that holds a single name, perhaps with `suffix` after it. */
export function followName(state: Signal<string>, suffix = ""): void {
  followNames(state, (text, rename) =>
    suffix && text.endsWith(suffix) ? rename(text.slice(0, -suffix.length)) + suffix : rename(text),
  );
}

const PAST_FOLDER = "^[^/]*/";

/** For a pattern of names. If a folder's name in front would spoil it, its "^" passes over that. */
export function followPattern(state: Signal<string>): void {
  follow(state, (pattern, renamed) => {
    const expression = renamed.size > 0 && !pattern.includes(PAST_FOLDER) && patternOf(pattern);
    if (!expression) return pattern;
    const isSpoiled = ([old, name]: [string, string]) => {
      const [before, after] = [old.match(expression), name.match(expression)];
      if (!before || !name.endsWith(`/${old}`)) return false;
      const folder = name.slice(0, -old.length);
      return !after || before.some((part, i) => after[i] !== part && after[i] !== folder + part);
    };
    if (![...renamed].some(isSpoiled)) return pattern;
    const escapesClassesAndAnchors = /\\.|\[(?:\\.|[^\]])*\]|\^/g;
    const widened = pattern.replace(escapesClassesAndAnchors, (part) =>
      part === "^" ? PAST_FOLDER : part,
    );
    return patternOf(widened) ? widened : pattern;
  });
}
