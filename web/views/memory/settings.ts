import { batch } from "@preact/signals";
import type { StepChoice, StepReport, StepSource } from "#api";
import { addressed, addressedChoice } from "../../state/address.ts";
import { followName } from "../../state/renames.ts";
import type { Named } from "../../state/units.ts";

/** A step whose report has arrived. */
export type Shown = { owner: Named<unknown>; source: StepSource; step: StepReport };

export type Span = [fromUs: number, toUs: number];

const isTime = (value: unknown): value is number =>
  Number.isSafeInteger(value) && Number(value) >= 0;

const isSpan = (value: unknown): value is Span =>
  Array.isArray(value) &&
  value.length === 2 &&
  value.every(isTime) &&
  Number(value[0]) < Number(value[1]);

export const ownerName = addressed("memory_of", "");
followName(ownerName);
export const stepName = addressed("memory_step", "");
export const stepNameOf = ({ origin, tag }: StepChoice): string =>
  origin === "graph" ? origin : `${origin}:${tag}`;

/** As they were typed. */
export const batchText = addressed("memory_batch", "");
export const budgetText = addressed("memory_budget", "");

/** Empty for the worst device, and null for its peak and for the whole step. */
export const deviceName = addressed("memory_device", "");
export const instantUs = addressed<number | null>("memory_at", null, { accepts: isTime });
export const zoom = addressed<Span | null>("memory_zoom", null, { accepts: isSpan });

export const scope = addressed("memory_scope", "");
export const listKind = addressedChoice("memory_list", ["alive", "idle"]);

export function pickInstant(device: string, timeUs: number | null): void {
  batch(() => {
    deviceName.value = device;
    instantUs.value = timeUs;
  });
}

/** Makes a change after which the times of the old step mean nothing. */
export function changeStep(change: () => void): void {
  batch(() => {
    change();
    instantUs.value = null;
    zoom.value = null;
    scope.value = "";
  });
}

export function spanOf({ duration_us }: StepReport): Span {
  const span = zoom.value;
  return span && span[0] < duration_us ? span : [0, duration_us];
}

/** Shows `widthUs` of the step, with `timeUs` at `share` of the width as far as the ends allow. */
export function zoomTo(step: StepReport, widthUs: number, timeUs: number, share = 0.5): void {
  const width = Math.max(Math.round(widthUs), 4);
  const from = Math.round(Math.min(Math.max(timeUs - share * width, 0), step.duration_us - width));
  zoom.value = width < step.duration_us ? [from, from + width] : null;
}
