import { batch } from "@preact/signals";
import type { PlacedSpan } from "#api";
import { addressed, addressedChoice } from "../../state/address.ts";
import type { Judged } from "../../state/profile-verdicts.ts";
import { profileRange, profileSpan, profileZoom } from "../../state/profiles.ts";
import type { Span } from "../../state/time-span.ts";
import { Zoom } from "../../widgets/timeline/zoom.ts";

export const opSearch = addressed("profile_search", "");
export const opPlace = addressedChoice("profile_place", ["anywhere", "host", "device"]);
export const opOrder = addressedChoice("profile_order", ["self", "total", "count", "launched"]);

const NANOSECONDS = 1000;

export const zoomOf = ({ outline }: Judged) =>
  new Zoom(profileZoom, outline.duration_us, NANOSECONDS);

type Timed = { start_us: number; duration_us: number };

const rounded = (us: number) => Math.round(us * NANOSECONDS) / NANOSECONDS;

export const stretchOf = ({ start_us, duration_us }: Timed): Span => [
  rounded(start_us),
  rounded(start_us + duration_us),
];

/** Has the details and the ops sum up a stretch. */
export function selectRange([fromUs, toUs]: Span): void {
  batch(() => {
    profileRange.value = rounded(fromUs) < rounded(toUs) ? [rounded(fromUs), rounded(toUs)] : null;
    profileSpan.value = null;
  });
}

const revealTimeline = () =>
  document.querySelector(".profile-timeline")?.scrollIntoView({ block: "nearest" });

/** For a step or a gap. */
export function showStretch(profile: Judged, timed: Timed): void {
  batch(() => {
    selectRange(stretchOf(timed));
    zoomOf(profile).around(stretchOf(timed));
  });
}

/** With as much again on either side, so that its neighbours show. */
export function showSpan(profile: Judged, { span, start_us, duration_us }: PlacedSpan): void {
  batch(() => {
    profileSpan.value = span;
    zoomOf(profile).to(Math.max(3 * duration_us, 1), start_us + duration_us / 2);
  });
  revealTimeline();
}
