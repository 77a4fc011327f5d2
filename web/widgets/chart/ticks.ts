import { formatCount, formatNumber, formatTime } from "../../engine/format.ts";
import type { Interval, XKind } from "./lines.ts";

export type Tick = { value: number; label: string };

const DAY_S = 86_400;
const TIME_STEPS_S = [
  1,
  2,
  5,
  10,
  15,
  30,
  60,
  120,
  300,
  600,
  900,
  1800,
  3600,
  7200,
  10_800,
  21_600,
  43_200,
  DAY_S,
];

/** The least of 1, 2 and 5 times a power of ten that is not below `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}

/** Divides first, since the width of an interval may itself overflow. */
const shareOf = ({ from, to }: Interval, parts: number) => to / parts - from / parts;

function multiples({ from, to }: Interval, step: number): number[] {
  const first = Math.ceil(from / step);
  const count = Math.floor(to / step) - first + 1;
  return count > 0 && count < 100
    ? Array.from({ length: count }, (_, i) => (first + i) * step || 0)
    : [];
}

function spell(value: number, step: number): string {
  const magnitude = Math.abs(value);
  if (step >= 1e4 && magnitude >= 1e6 && magnitude < 1e9) return `${value / 1e6}M`;
  if (step >= 100 && magnitude >= 1e4 && magnitude < 1e6) return `${value / 1e3}k`;
  return formatNumber(
    value,
    Math.min(Math.max(Math.ceil(Math.log10(magnitude / step || 1)) + 1, 1), 17),
  );
}

/** At most about `most` round values. */
export function linearTicks(interval: Interval, most: number, leastStep = 0): Tick[] {
  const step = Math.max(roundStep(shareOf(interval, Math.max(most, 2))), leastStep);
  return multiples(interval, step).map((value) => ({ value, label: spell(value, step) }));
}

/** For an interval of positive values: powers of ten, and round values between where there is room. */
export function logTicks(interval: Interval, most: number): Tick[] {
  const powers = { from: Math.log10(interval.from), to: Math.log10(interval.to) };
  const decades = powers.to - powers.from;
  if (decades < 1) return linearTicks(interval, most);
  const step = Math.max(roundStep(decades / most), 1);
  const factors = decades * 3 <= most + 1 ? [1, 2, 5] : decades * 2 <= most + 1 ? [1, 3] : [1];
  return multiples({ from: Math.floor(powers.from), to: powers.to }, step)
    .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
    .filter((value) => value >= interval.from && value <= interval.to)
    .map((value) => ({ value, label: spell(value, value) }));
}

/** "1h 30m", in at most three units. */
export function formatDuration(seconds: number): string {
  if (Math.abs(seconds) < 60 || !Number.isFinite(seconds)) return `${formatNumber(seconds, 4)}s`;
  const whole = Math.round(Math.abs(seconds));
  const counts = [
    Math.floor(whole / DAY_S),
    Math.floor(whole / 3600) % 24,
    Math.floor(whole / 60) % 60,
    whole % 60,
  ];
  const first = counts.findIndex(Boolean);
  const parts = counts.map((count, i) => (count && i <= first + 2 ? `${count}${"dhms"[i]}` : ""));
  return (seconds < 0 ? "-" : "") + parts.filter(Boolean).join(" ");
}

function timeTicks(interval: Interval, most: number, kind: "duration" | "clock"): Tick[] {
  const least = shareOf(interval, Math.max(most, 2));
  const step =
    least < 1
      ? roundStep(least)
      : (TIME_STEPS_S.find((s) => s >= least) ?? roundStep(least / DAY_S) * DAY_S);
  if (kind === "duration")
    return multiples(interval, step).map((value) => ({ value, label: formatDuration(value) }));
  // Round times are round on the local clock.
  const offset = (new Date(interval.from * 1000).getTimezoneOffset() || 0) * 60;
  return multiples({ from: interval.from - offset, to: interval.to - offset }, step).map(
    (local) => {
      const [day = "", time = ""] = formatTime(local + offset).split(" ");
      const fraction =
        step < 1 ? (local % 1).toFixed(Math.min(-Math.floor(Math.log10(step)), 6)).slice(1) : "";
      const label = step < 60 ? time + fraction : time.slice(0, 5);
      return {
        value: local + offset,
        label: step >= DAY_S || (step >= 60 && label === "00:00") ? day : label,
      };
    },
  );
}

export function xTicks(interval: Interval, most: number, kind: XKind, isLog = false): Tick[] {
  if (isLog && interval.to >= 10 * interval.from) {
    const ticks = logTicks(interval, most);
    if (kind !== "duration") return ticks;
    return ticks.map(({ value, label }) => ({ value, label: `${label}s` }));
  }
  if (kind === "duration" || kind === "clock") return timeTicks(interval, most, kind);
  return linearTicks(interval, most, kind === "count" ? 1 : 0);
}

export const X_FORMATS: Record<XKind, (x: number) => string> = {
  count: (x) => formatCount(Math.round(x)),
  duration: formatDuration,
  clock: formatTime,
  number: (x) => formatNumber(x, 6),
};

const LABEL_CHARACTER_PX = 6.4;

export const widestLabel = (ticks: Tick[]): number =>
  Math.max(0, ...ticks.map(({ label }) => label.length * LABEL_CHARACTER_PX));

/** Where `value` lies from 0 to 1. Halving first keeps the differences finite. */
export const placeIn = ({ from, to }: Interval, value: number): number =>
  (value / 2 - from / 2) / (to / 2 - from / 2);
