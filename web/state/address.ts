// The view lives in the address's fragment, which is never sent to a server:
// #v=1&view=Scalars&smoothing=0.6. Text stands as it is and other values as JSON. A released
// name must keep its meaning, since people keep links.
import { batch, effect, type Signal, signal } from "@preact/signals";
import { savedView } from "../sources/page-marks.ts";
import { readSettings, writeSetting } from "./storage.ts";

const VERSION = "1";

/** Changes of one name that come closer together than this, as in typing, are one history entry. */
const SAME_GESTURE_MS = 1500;
/** Browsers refuse to rewrite the address many times a second. */
const WRITE_DELAY_MS = 150;

type Options<T> = {
  /** A link may hold anything. The default accepts the fallback's own type. */
  accepts?: (value: unknown) => value is T;
  /**
   * Whether it is also a setting, which applies where a link does not name it. The address names a
   * setting even at its default, or else the reader's own would take its place.
   */
  persists?: boolean;
  /** Keeps a setting out of the address while it is at its default and has not been changed. */
  omitsDefault?: boolean;
  /**
   * The part of a setting that a link may name, or undefined while that cannot be told. It may read
   * signals. The whole value stays with the history entry, which survives a reload but is not copied.
   */
  partInLink?: (value: T) => T | undefined;
};

/** The spellings of a name that is also a setting. A null `inLink` leaves the address as it is. */
type Setting = { whole(): string; inLink(): string | null; isCutDown: boolean };

const readers = new Set<() => void>();
const settings = new Map<string, Setting>();
/** The signals whose latest change is not the user's. */
const amended = new WeakSet<Signal<unknown>>();
const readParameters = () => new URLSearchParams(location.hash.slice(1) || savedView());
let parameters = readParameters();
let lastChange = { name: "", time: 0 };
let pendingWrite: ReturnType<typeof setTimeout> | undefined;
/** From a change until the code that made it has ended, however slow the machine. */
let isMidAction = false;

function endAction(): void {
  isMidAction = false;
}

function writeEntry(method: "replaceState" | "pushState"): void {
  const all = new URLSearchParams(parameters);
  const wholeValues: Record<string, string> = { ...history.state };
  all.set("v", VERSION);
  for (const [name, { whole, inLink, isCutDown }] of settings) {
    const text = inLink();
    if (text !== null) all.set(name, text);
    if (isCutDown) wholeValues[name] = whole();
  }
  const text = all.toString().replace(/%2F/g, "/").replace(/%2C/g, ",").replace(/%3A/g, ":");
  const isUnchanged =
    `#${text}` === location.hash && JSON.stringify(wholeValues) === JSON.stringify(history.state);
  if (!isUnchanged) history[method](wholeValues, "", `#${text}`);
}

/** Brings the present history entry up to date. */
function rewriteSoon(): void {
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(writeEntry, WRITE_DELAY_MS, "replaceState");
}

/** Makes a change of the user's, so that Back undoes it. */
function asHistoryStep(name: string, change: () => void): void {
  // Changes that one action makes together are one entry too.
  const sinceLast = performance.now() - lastChange.time;
  const isSameGesture = name === lastChange.name && name !== "view";
  const continues = isMidAction || sinceLast < (isSameGesture ? SAME_GESTURE_MS : 20);
  if (!isMidAction) queueMicrotask(endAction);
  isMidAction = true;
  lastChange = { name, time: performance.now() };
  clearTimeout(pendingWrite);
  // The entry that is left behind names its settings, so that Back returns to them.
  if (!continues) writeEntry("replaceState");
  change();
  if (continues) rewriteSoon();
  else writeEntry("pushState");
}

addEventListener("popstate", () => {
  clearTimeout(pendingWrite);
  lastChange = { name: "", time: 0 };
  parameters = readParameters();
  batch(() => {
    for (const read of readers) read();
  });
  if (location.hash) rewriteSoon();
});

/** The view as it is, spelled so that it does not depend on anyone's settings. */
export function wholeView(): URLSearchParams {
  const whole = new URLSearchParams(parameters);
  whole.set("v", VERSION);
  for (const [name, setting] of settings) whole.set(name, setting.whole());
  return whole;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A link names only part of a remembered list, so the items that a change did not touch stay. */
function remember(name: string, before: unknown, after: unknown): void {
  const stored = readSettings()[name];
  if (isTextList(stored) && isTextList(before) && isTextList(after)) {
    const others = stored.filter((item) => !before.includes(item) && !after.includes(item));
    writeSetting(name, [...others, ...after]);
  } else {
    writeSetting(name, after);
  }
}

/** A signal that is kept in the address under `name`. Create it once, at the top of a module. */
export function addressed<T>(name: string, fallback: T, options: Options<T> = {}): Signal<T> {
  const { accepts = (value): value is T => typeof value === typeof fallback } = options;
  const { persists, omitsDefault, partInLink } = options;
  const spell = (value: T) =>
    typeof fallback === "string" ? String(value) : JSON.stringify(value);
  const isDefault = (value: T) => spell(value) === spell(fallback);
  const stored = persists ? readSettings()[name] : undefined;
  const initial = stored !== undefined && accepts(stored) ? stored : fallback;

  function fromAddress(): T {
    const text: string | null = history.state?.[name] ?? parameters.get(name);
    const value = text === null || typeof fallback === "string" ? text : parseJson(text);
    return text !== null && accepts(value) ? value : initial;
  }

  let known = fromAddress();
  const state = signal(known);
  readers.add(() => {
    const value = fromAddress();
    if (spell(value) === spell(known)) return;
    known = value;
    state.value = value;
  });

  function adopt(value: T): void {
    known = value;
    parameters.set("v", VERSION);
    if (partInLink || (!persists && isDefault(value))) parameters.delete(name);
    else parameters.set(name, spell(value));
  }

  state.subscribe((value) => {
    const isAmended = amended.delete(state);
    if (spell(value) === spell(known)) return;
    if (isAmended) {
      adopt(value);
      return rewriteSoon();
    }
    if (persists) remember(name, known, value);
    if (omitsDefault && persists) parameters.set(name, spell(known));
    asHistoryStep(name, () => adopt(value));
  });

  if (persists) {
    const part = () => (partInLink ? partInLink(known) : known);
    function inLink(): string | null {
      const value = part();
      return value === undefined || (omitsDefault && isDefault(value)) ? null : spell(value);
    }
    settings.set(name, { whole: () => spell(known), inLink, isCutDown: partInLink !== undefined });
    // An address stays bare until there is something to say.
    effect(() => {
      if (!isDefault(part() ?? fallback) || location.hash) rewriteSoon();
    });
  }
  return state;
}

/** Changes an addressed signal on the user's behalf, which leaves no step for Back to undo. */
export function amend<T>(state: Signal<T>, value: T): void {
  amended.add(state);
  state.value = value;
}

/** One of some words, the first being the default. */
export function addressedChoice<const T extends string>(
  name: string,
  choices: readonly [T, ...T[]],
  persists = false,
): Signal<T> {
  const accepts = (value: unknown): value is T => choices.some((choice) => choice === value);
  return addressed(name, choices[0], { accepts, persists });
}

export const isTextList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

export function addressedList(name: string, options: Options<string[]> = {}): Signal<string[]> {
  return addressed<string[]>(name, [], { accepts: isTextList, ...options });
}
