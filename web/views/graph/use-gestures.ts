import { useRef } from "preact/hooks";
import { zoomed } from "./camera.ts";
import type { Move } from "./use-camera.ts";

const DRAG_PX = 4;
const WHEEL_LINE_PX = 20;

type Place = { x: number; y: number };

function placeOf(event: MouseEvent): Place {
  const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Dragging and the wheel pan. Pinching zooms, and so does the wheel with Ctrl. */
export function useGestures(move: Move) {
  const state = useRef({ pointers: new Map<number, Place>(), hasDragged: false }).current;
  const pan = (dx: number, dy: number) =>
    move(({ x, y, zoom }) => ({ x: x + dx, y: y + dy, zoom }));
  const release = (event: PointerEvent) => void state.pointers.delete(event.pointerId);

  function onPointerDown(event: PointerEvent) {
    if (event.isPrimary) state.pointers.clear();
    if (event.button > 1) return;
    state.hasDragged = false;
    state.pointers.set(event.pointerId, placeOf(event));
  }

  function onPointerMove(event: PointerEvent) {
    const last = state.pointers.get(event.pointerId);
    if (!last || event.buttons === 0) return;
    const now = placeOf(event);
    const distance = (a: Place, b: Place) => Math.hypot(a.x - b.x, a.y - b.y);
    if (!state.hasDragged && distance(last, now) < DRAG_PX) return;
    // Capturing any sooner would take the click from the box.
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    state.hasDragged = true;
    state.pointers.set(event.pointerId, now);
    const other = [...state.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (!other) return pan(now.x - last.x, now.y - last.y);
    const factor = distance(now, other) / Math.max(distance(last, other), 1);
    move((camera) => zoomed(camera, factor, other.x, other.y));
  }

  function onWheel(event: WheelEvent) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    if (!event.ctrlKey && !event.metaKey) return event.shiftKey ? pan(-dx - dy, 0) : pan(-dx, -dy);
    const { x, y } = placeOf(event);
    move((camera) => zoomed(camera, Math.exp(-Math.max(Math.min(dy, 25), -25) / 100), x, y));
  }

  return {
    handlers: {
      onPointerDown,
      onPointerMove,
      onPointerUp: release,
      onPointerCancel: release,
      onWheel,
    },
    hasDragged: () => state.hasDragged,
  };
}
