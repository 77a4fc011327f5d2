// Units are named by their paths, and with a second folder open by their folders' names too. The
// address holds choices by name, and this keeps each choice with its unit.
import { computed, effect, type Signal } from "@preact/signals";
import { amend } from "./address.ts";
import { pageState } from "./loading.ts";
import { patternOf } from "./patterns.ts";
import { openUnits } from "./units.ts";

let lastNames = new Map<number, string>();

const naming = computed(() => {
  /** By the latest change of the open units. */
  const renamed = new Map<string, string>();
  /** From the name that a unit would have with more folders open, or with its own alone. */
  const aliases = new Map<string, string>();
  const firstOrigin = openUnits.value[0]?.origin;
  for (const { id, name, origin, unit } of openUnits.value) {
    const old = lastNames.get(id);
    if (old !== undefined && old !== name) renamed.set(old, name);
    const path = unit.plan.name;
    if (origin === firstOrigin) aliases.set(name === path ? `${origin}/${path}` : path, name);
  }
  lastNames = new Map(openUnits.value.map(({ id, name }) => [id, name]));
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
