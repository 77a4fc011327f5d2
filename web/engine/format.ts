// How numbers and places are spelled, in the page and in a terminal alike.
import type {
  CallReport,
  ChainLink,
  Digest,
  HarmlessReport,
  HealthReport,
  IntegerDigits,
  Origin,
  Place,
} from "#api";

const INTEGERS = new Intl.NumberFormat("en-US");

export const formatCount = (count: number): string => INTEGERS.format(count);

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatNumber(value: number, digits = 5): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  const magnitude = Math.abs(value);
  if (value === 0 || (Number.isInteger(value) && magnitude < 1e9)) return String(value);
  if (magnitude >= 1e-4 && magnitude < 1e7) return String(Number(value.toPrecision(digits)));
  return value.toExponential(digits - 1).replace(/\.?0*e/, "e");
}

/** Beyond this, the sums of doubles differ by their rounding alone. */
const MOST_DIGITS = 15;

/** The fewest digits, from `least` on, with which `formatNumber` tells all of `values` apart. */
export function digitsApart(values: readonly (number | null | undefined)[], least = 4): number {
  const numbers = values.filter((value) => typeof value === "number");
  const kinds = (digits: number) => new Set(numbers.map((one) => formatNumber(one, digits))).size;
  const all = kinds(MOST_DIGITS);
  let digits = least;
  while (digits < MOST_DIGITS && kinds(digits) < all) digits++;
  return digits;
}

/** With the fewest digits that give the same number back, as a float32 if it may be one. */
export function formatExact(value: number, dtype: string): string {
  if (!Number.isFinite(value)) return formatNumber(value);
  if (Number.isSafeInteger(value)) return String(value);
  // String() would pad a large number with zeros, which read as digits that it does not have.
  const spell = (number: number) =>
    Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : String(number);
  for (let digits = 1; !dtype.endsWith("64") && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return spell(short);
  }
  return spell(value);
}

/**
 * The least and the greatest of some values, as JSON holds them. `digits` is there for 64-bit
 * integers, and gives a decimal string for one that a double would round.
 */
export function exactRange<End extends number | null>(
  min: End,
  max: End,
  digits: IntegerDigits | null,
): { min: End | string; max: End | string } {
  const exact = (end: End, text?: string) =>
    text && Math.abs(end ?? 0) > Number.MAX_SAFE_INTEGER ? text : end;
  return { min: exact(min, digits?.min), max: exact(max, digits?.max) };
}

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  // The unit and the digits suit the number as it is once rounded.
  let power = 0;
  while (power < units.length - 1 && bytes / 1000 ** power >= 999.5) power++;
  const scaled = bytes / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 9.95 ? 1 : 0)} ${units[power]}`;
}

/** Local time, from seconds since 1970. */
export function formatTime(seconds: number): string {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? formatNumber(seconds) : date.toLocaleString("sv-SE");
}

export const formatShape = (shape: readonly (number | string)[]): string => `[${shape.join(", ")}]`;

export const baseName = (path: string): string => path.split(/[/\\]/).at(-1) ?? path;

/** With its last slash, or empty. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

export function formatPlace(place: Place | null): string {
  return place ? `${baseName(place.file_path)}:${place.line}` : "";
}

/** The op's type, or "train_step()" for a call, whose type is "__inference_train_step_204". */
export function opLabel({ op_type }: Pick<Digest, "op_type">): string {
  return op_type.replace(/^__(?:inference|forward)_(.+)_\d+$/, "$1()") || "unknown op";
}

export function formatCall({ number, name }: CallReport): string {
  return `call ${formatCount(number)}${name ? ` (${name})` : ""}`;
}

/** The training step if it is known, and otherwise the call. */
export function formatWhen({ when, call }: Origin): string {
  return when || (call ? formatCall(call) : "");
}

/** What lies between a link of a chain and the one before. */
export function formatWay({ route, skipped_before, variable }: ChainLink): string[] {
  return [
    skipped_before > 0 ? `after ${counted(skipped_before, "more op")}` : "",
    variable && `through ${variable}`,
    route === "inferred" ? "inferred" : "",
  ].filter(Boolean);
}

/** What became of a harmless value that no op absorbed. */
export function formatHarmless({ is_skipped }: HarmlessReport): string {
  return is_skipped ? "in a step whose update was skipped" : "which leads to no harm";
}

/** "3 NaN, 1 -Inf", or what the mode says instead of counts. Empty for a healthy tensor. */
export function formatFaults(health: HealthReport): string {
  const counts = { NaN: health.nan, "+Inf": health.pos_inf, "-Inf": health.neg_inf };
  const parts = Object.entries(counts).flatMap(([name, count]) =>
    count ? [`${formatCount(count)} ${name}`] : [],
  );
  return parts.join(", ") || health.faults;
}

/** "3 NaN of 128", "finite, 4 zeros of 128" or "not recorded". */
export function formatHealth(health: HealthReport): string {
  if (health.condition === "unknown") return "not recorded";
  if (health.size === 0) return "no elements";
  const outOf = health.size === null ? "" : ` of ${formatCount(health.size)}`;
  if (health.condition !== "healthy") return formatFaults(health) + outOf;
  const notable = [
    ...(health.zero ? [counted(health.zero, "zero")] : []),
    ...(health.negative ? [`${formatCount(health.negative)} negative`] : []),
  ];
  return notable.length > 0 ? `finite, ${notable.join(", ")}${outOf}` : "finite";
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
