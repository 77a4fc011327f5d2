import type { Interval } from "#api";
import { addressed, addressedChoice } from "../../state/address.ts";

export const mode = addressedChoice("histograms_mode", ["ridges", "heat", "bands"], true);
export type Mode = typeof mode.value;

export const isClipped = addressed("histograms_clip", false);

function isSpanOrNull(value: unknown): value is Interval | null {
  if (value === null) return true;
  const { from, to } = Object(value);
  return Number.isFinite(from) && Number.isFinite(to) && from <= to;
}

/** The steps that all cards show. Null for all of them. */
export const zoom = addressed("histograms_steps", null, { accepts: isSpanOrNull });
