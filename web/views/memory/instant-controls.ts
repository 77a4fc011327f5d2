import { shortDevice } from "../../engine/memory.ts";
import type { TrackPick } from "../../widgets/timeline/track.tsx";
import type { Zoom } from "../../widgets/timeline/zoom.ts";
import { pickInstant } from "./settings.ts";

/** A click this near to the peak means the peak, which may be narrower than a pixel. */
const SNAP_PX = 2;

type Place = {
  zoom: Zoom;
  device: string;
  nowUs: number;
  spelled: string;
  /** Null for a device that holds nothing. */
  peakUs: number | null;
  lastUs: number;
  /** Where the left and the right arrow lead. */
  neighbours: (number | null | undefined)[];
};

/** The properties that make a device's `Track` a slider of the instant. */
export function instantControls({
  zoom,
  device,
  nowUs,
  spelled,
  peakUs,
  lastUs,
  neighbours,
}: Place) {
  function pick(timeUs: number | null) {
    const within = (us: number) => zoom.tickAt(Math.min(Math.max(us, 0), lastUs));
    pickInstant(device, timeUs === null ? null : within(timeUs));
    zoom.reveal(timeUs ?? peakUs ?? 0);
  }
  return {
    focusUs: nowUs,
    onPick: ({ timeUs, usPerPx }: TrackPick) =>
      pick(
        peakUs !== null && Math.abs(timeUs - peakUs - zoom.tickUs / 2) <= SNAP_PX * usPerPx
          ? null
          : timeUs,
      ),
    keys: () => ({
      ArrowLeft: () => pick(neighbours[0] ?? nowUs),
      ArrowRight: () => pick(neighbours[1] ?? nowUs),
      PageUp: () => pick(nowUs - zoom.widthUs / 10),
      PageDown: () => pick(nowUs + zoom.widthUs / 10 + zoom.tickUs),
      Home: () => pick(0),
      End: () => pick(lastUs),
      Enter: () => pick(null),
    }),
    aria: {
      role: "slider" as const,
      "aria-label": `Instant on ${shortDevice(device)}`,
      "aria-valuemin": 0,
      "aria-valuemax": zoom.durationUs,
      "aria-valuenow": nowUs,
      "aria-valuetext": spelled,
    },
  };
}
