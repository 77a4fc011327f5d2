import { batch } from "@preact/signals";
import type { StepChoice, StepReport, StepSource } from "#api";
import { addressed, addressedChoice } from "../../state/address.ts";
import { followName } from "../../state/renames.ts";
import { addressedSpan, isTime } from "../../state/time-span.ts";
import type { Named } from "../../state/units.ts";
import { Zoom } from "../../widgets/timeline/zoom.ts";

/** A step whose report has arrived. */
export type Shown = { owner: Named<unknown>; source: StepSource; step: StepReport };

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
export const zoom = addressedSpan("memory_zoom");

export const scope = addressed("memory_scope", "");
export const listKind = addressedChoice("memory_list", ["alive", "idle"]);
/** Of a profile's allocations. Empty for the one that its format knows best. */
export const groupKey = addressedChoice("memory_by", ["", "op", "source"]);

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

export const zoomOf = (step: StepReport): Zoom => new Zoom(zoom, step.duration_us, 1);
