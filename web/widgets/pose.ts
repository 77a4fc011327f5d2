// Turning, moving and zooming a picture by pointer and by keys.
import type { TargetedPointerEvent, TargetedWheelEvent } from "preact";

/** Angles are in radians, and `x` and `y` shift the subject by multiples of its radius. */
export type Pose = { yaw: number; pitch: number; zoom: number; x: number; y: number };
export const FIRST_POSE: Pose = { yaw: -0.5, pitch: 0.35, zoom: 1, x: 0, y: 0 };

export type PoseProps = { pose: Pose; onPose: (change: (pose: Pose) => Pose) => void };

const RADIANS_PER_PIXEL = 0.01;
const KEY_PIXELS = 15;
const KEY_ZOOM = 1.2;

const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

/** Keeps in place what is `right` of and `up` from the centre, in radii at a zoom of 1. */
export function zoomed(old: Pose, factor: number, right = 0, up = 0): Pose {
  const zoom = clamp(old.zoom * factor, 0.2, 500);
  const slip = 1 / zoom - 1 / old.zoom;
  return { ...old, zoom, x: old.x + right * slip, y: old.y + up * slip };
}

type Options = Pick<PoseProps, "onPose"> & {
  /** Of the subject, at a zoom of 1. */
  radiusPx: number;
  /** Dragging then moves it, since it cannot turn. */
  isFlat?: boolean;
  /** The wheel then scrolls the page until the picture is clicked. A pinch comes with Ctrl. */
  sharesWheel?: boolean;
};

/** The event handlers of an element that can take the focus. */
export function poseHandlers({ onPose, radiusPx, isFlat, sharesWheel }: Options) {
  function dragBy(right: number, down: number, moves: boolean) {
    onPose((old) => {
      const unit = 1 / radiusPx / old.zoom;
      if (moves || isFlat) return { ...old, x: old.x + right * unit, y: old.y - down * unit };
      const pitch = clamp(old.pitch + down * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
      return { ...old, yaw: old.yaw + right * RADIANS_PER_PIXEL, pitch };
    });
  }
  const zoomBy = (factor: number) => () => onPose((old) => zoomed(old, factor));

  return {
    onPointerDown(event: TargetedPointerEvent<HTMLElement>) {
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event: TargetedPointerEvent<HTMLElement>) {
      if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
      dragBy(event.movementX, event.movementY, event.shiftKey || event.buttons !== 1);
    },
    onWheel(event: TargetedWheelEvent<HTMLElement>) {
      const { currentTarget: element, offsetX, offsetY, deltaY } = event;
      if (sharesWheel && document.activeElement !== element && !event.ctrlKey) return;
      event.preventDefault();
      const right = (offsetX - element.clientWidth / 2) / radiusPx;
      const up = (element.clientHeight / 2 - offsetY) / radiusPx;
      onPose((old) => zoomed(old, Math.exp(-clamp(deltaY, -100, 100) / 400), right, up));
    },
    onKeyDown(event: KeyboardEvent) {
      const action = {
        ArrowLeft: () => dragBy(-KEY_PIXELS, 0, event.shiftKey),
        ArrowRight: () => dragBy(KEY_PIXELS, 0, event.shiftKey),
        ArrowUp: () => dragBy(0, -KEY_PIXELS, event.shiftKey),
        ArrowDown: () => dragBy(0, KEY_PIXELS, event.shiftKey),
        "+": zoomBy(KEY_ZOOM),
        "=": zoomBy(KEY_ZOOM),
        "-": zoomBy(1 / KEY_ZOOM),
        Home: () => onPose(() => FIRST_POSE),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    },
  };
}
