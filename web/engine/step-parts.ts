import type { StepPart, TimeSplit } from "#api";

/** In the order of `TimeSplit.parts_us`, and of the tones of a lane's blocks. */
export const PARTS: readonly StepPart[] = [
  "input",
  "compute",
  "communication",
  "transfer",
  "host",
  "idle",
];

export const timeIn = (split: TimeSplit, part: StepPart): number =>
  split.parts_us[PARTS.indexOf(part)] ?? 0;

export const totalOf = ({ parts_us }: Pick<TimeSplit, "parts_us">): number =>
  parts_us.reduce((a, b) => a + b, 0);
