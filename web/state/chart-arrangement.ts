// What the user has set for single charts, in place of what the toolbar sets for all.
import { addressed } from "./address.ts";

export const MOST_SMOOTHING = 0.999;
export const FIGURE_PX = { least: 240, most: 3000 };
const CHART_SIZES = ["wide", "row", "large"] as const;

const isText = (value: unknown): value is string => typeof value === "string";
const isFlag = (value: unknown): value is boolean => typeof value === "boolean";
const isNumber = (value: unknown): value is number => Number.isFinite(value);
const isSide = (value: unknown): value is number =>
  isNumber(value) && value >= FIGURE_PX.least && value <= FIGURE_PX.most;

export const isWeight = (value: unknown): value is number =>
  isNumber(value) && value >= 0 && value <= MOST_SMOOTHING;

/** These names stand in links. */
const FIELDS = {
  title: isText,
  size: (value: unknown): value is (typeof CHART_SIZES)[number] =>
    CHART_SIZES.some((size) => size === value),
  /** As `xChoice`. */
  x: isText,
  x_min: isNumber,
  x_max: isNumber,
  y_min: isNumber,
  y_max: isNumber,
  log_x: isFlag,
  log_y: isFlag,
  smoothing: isWeight,
  // The rest are for its saved figure.
  x_label: isText,
  y_label: isText,
  width: isSide,
  height: isSide,
};

type Checked<Check> = Check extends (value: unknown) => value is infer T ? T : never;
export type Arrangement = {
  [Field in keyof typeof FIELDS]?: Checked<(typeof FIELDS)[Field]> | undefined;
};

/** A link may hold anything, and one bad field loses no other. */
export function soundPartOf(fields: unknown): Arrangement {
  const given: Record<string, unknown> = { ...(typeof fields === "object" && fields) };
  const sound = Object.entries(FIELDS).filter(([name, isValid]) => isValid(given[name]));
  return Object.fromEntries(sound.map(([name]) => [name, given[name]]));
}

type Item = [key: string, fields: unknown];

const spelled = addressed<Item[]>("charts", [], {
  accepts: (value): value is Item[] =>
    Array.isArray(value) && value.every((item) => Array.isArray(item) && isText(item[0])),
});

export const arrangementOf = (key: string): Arrangement =>
  soundPartOf(spelled.value.find(([other]) => other === key)?.[1]);

/** A field that is undefined goes back to its default, and with null they all do. */
export function arrange(key: string, change: Arrangement | null): void {
  const fields = soundPartOf(change && { ...arrangementOf(key), ...change });
  const others = spelled.value.filter(([other]) => other !== key);
  spelled.value = Object.keys(fields).length > 0 ? [...others, [key, fields]] : others;
}

/** For charts whose keys have changed. An empty key drops the chart's arrangement. */
export function moveArrangements(keyNow: (key: string) => string): void {
  spelled.value = spelled.value.flatMap(([key, fields]): Item[] =>
    keyNow(key) ? [[keyNow(key), fields]] : [],
  );
}

/** Limits and a label mean nothing on another axis. */
export const OFF_X_AXIS: Arrangement = { x_min: undefined, x_max: undefined, x_label: undefined };

/** For when the toolbar's x axis changes. */
export function forgetSharedXAxis(): void {
  for (const [key] of spelled.value) if (!arrangementOf(key).x) arrange(key, OFF_X_AXIS);
}
