// The view lives in the address's fragment, which is never sent to a server:
// #v=1&view=Scalars&smoothing=0.6. Text stands as it is and other values as JSON. A released
// name must keep its meaning, since people keep links.
import { batch, type Signal, signal } from "@preact/signals";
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
  /** Whether it is also a setting, which applies where a link does not name it. */
  persists?: boolean;
};

const readers = new Set<() => void>();
/** The present values of the names that are also settings. */
const settings = new Map<string, () => string>();
const readParameters = () => new URLSearchParams(location.hash.slice(1) || savedView());
let parameters = readParameters();
let lastChange = { name: "", time: 0 };
let pendingWrite: ReturnType<typeof setTimeout> | undefined;
/** From a change until the code that made it has ended, however slow the machine. */
let isMidAction = false;

function endAction(): void {
  isMidAction = false;
}

const fragment = () =>
  `#${parameters.toString().replace(/%2F/g, "/").replace(/%2C/g, ",").replace(/%3A/g, ":")}`;

function write(name: string, text: string | null): void {
  if (parameters.get(name) === text) return;
  // Changes that one action makes together are one entry too.
  const sinceLast = performance.now() - lastChange.time;
  const isSameGesture = name === lastChange.name && name !== "view";
  const continues = isMidAction || sinceLast < (isSameGesture ? SAME_GESTURE_MS : 20);
  if (!isMidAction) queueMicrotask(endAction);
  isMidAction = true;
  lastChange = { name, time: performance.now() };
  clearTimeout(pendingWrite);
  if (!continues && pendingWrite) history.replaceState(null, "", fragment());
  parameters.set("v", VERSION);
  if (text === null) parameters.delete(name);
  else parameters.set(name, text);
  pendingWrite = undefined;
  if (continues)
    pendingWrite = setTimeout(() => history.replaceState(null, "", fragment()), WRITE_DELAY_MS);
  else history.pushState(null, "", fragment());
}

addEventListener("popstate", () => {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  lastChange = { name: "", time: 0 };
  parameters = readParameters();
  batch(() => {
    for (const read of readers) read();
  });
});

/** The view as it is, spelled so that it does not depend on anyone's settings. */
export function wholeView(): URLSearchParams {
  const whole = new URLSearchParams(parameters);
  whole.set("v", VERSION);
  for (const [name, spelling] of settings) whole.set(name, spelling());
  return whole;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A signal that is kept in the address under `name`. Create it once, at the top of a module. */
export function addressed<T>(name: string, fallback: T, options: Options<T> = {}): Signal<T> {
  const { accepts = (value): value is T => typeof value === typeof fallback, persists } = options;
  const spell = (value: T) =>
    typeof fallback === "string" ? String(value) : JSON.stringify(value);
  const stored = persists ? readSettings()[name] : undefined;
  const initial = stored !== undefined && accepts(stored) ? stored : fallback;

  function fromAddress(): T {
    const text = parameters.get(name);
    const value = text === null || typeof fallback === "string" ? text : parseJson(text);
    return text !== null && accepts(value) ? value : initial;
  }

  let known = fromAddress();
  const state = signal(known);
  if (persists) settings.set(name, () => spell(known));
  readers.add(() => {
    const value = fromAddress();
    if (spell(value) === spell(known)) return;
    known = value;
    state.value = value;
  });
  state.subscribe((value) => {
    if (value === known) return;
    known = value;
    const isImplied = spell(value) === spell(fallback) && spell(value) === spell(initial);
    write(name, isImplied ? null : spell(value));
    if (persists) writeSetting(name, value);
  });
  return state;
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

export function addressedList(name: string, persists = false): Signal<string[]> {
  return addressed<string[]>(name, [], { accepts: isTextList, persists });
}
