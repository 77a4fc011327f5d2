// Which part of a picture is on screen.
import type { Size } from "../../widgets/use-size.ts";

/** A point of the picture is on screen at `point * zoom + (x, y)`. */
export type Camera = { x: number; y: number; zoom: number };
export type Rect = Size & { x: number; y: number };

const MARGIN_PX = 28;
const CLOSEST = 3;
const FARTHEST = 0.005;

/** Below this, names can hardly be read. */
const READABLE = 0.72;

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

function zoomToFit(picture: Size, screen: Size): number {
  const across = (screen.width - 2 * MARGIN_PX) / picture.width;
  const down = (screen.height - 3 * MARGIN_PX) / picture.height;
  return clamp(Math.min(across, down), FARTHEST, 1);
}

export function centredOn(rect: Rect, screen: Size, zoom: number): Camera {
  return {
    x: Math.round(screen.width / 2 - (rect.x + rect.width / 2) * zoom),
    y: Math.round(screen.height / 2 - (rect.y + rect.height / 2) * zoom),
    zoom,
  };
}

export function fitted(picture: Size, screen: Size): Camera {
  const { width, height } = picture;
  return centredOn({ x: 0, y: 0, width, height }, screen, zoomToFit(picture, screen));
}

/** All of it if that can be read, and else its beginning. */
export function opening(picture: Size, first: Rect | undefined, screen: Size): Camera {
  if (!first || zoomToFit(picture, screen) >= READABLE) return fitted(picture, screen);
  const { width, height } = picture;
  const zoom = Math.max(zoomToFit({ width, height: 1 }, screen), 0.85);
  const whole = centredOn({ x: 0, y: 0, width, height }, screen, zoom);
  const rightmost = screen.width - MARGIN_PX - width * zoom;
  const x = whole.x > 0 ? whole.x : clamp(centredOn(first, screen, zoom).x, rightmost, MARGIN_PX);
  return { x, y: Math.max(whole.y, MARGIN_PX), zoom };
}

/** Keeps the point at (x, y) of the screen where it is. */
export function zoomed(camera: Camera, factor: number, x: number, y: number): Camera {
  const zoom = clamp(camera.zoom * factor, FARTHEST, CLOSEST);
  const change = zoom / camera.zoom;
  return { x: x - (x - camera.x) * change, y: y - (y - camera.y) * change, zoom };
}

export function visibleRect({ x, y, zoom }: Camera, screen: Size): Rect {
  return { x: -x / zoom, y: -y / zoom, width: screen.width / zoom, height: screen.height / zoom };
}

export function overlap(a: Rect, b: Rect): boolean {
  return (
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
  );
}

/** Moves as little as shows a rectangle, or its top if it is too large. One far off is centred. */
export function revealing(camera: Camera, rect: Rect, screen: Size): Camera {
  const isNear = camera.zoom >= READABLE / 2 && overlap(visibleRect(camera, screen), rect);
  const from = isNear ? camera : centredOn(rect, screen, Math.max(camera.zoom, 0.85));
  const { zoom } = from;
  const shift = (offset: number, start: number, extent: number, room: number) =>
    Math.max(
      Math.min(offset, room - MARGIN_PX - (start + extent) * zoom),
      MARGIN_PX - start * zoom,
    );
  const fitsAcross = rect.width * zoom <= screen.width - 2 * MARGIN_PX;
  return {
    x: fitsAcross ? shift(from.x, rect.x, rect.width, screen.width) : from.x,
    y: shift(from.y, rect.y, rect.height, screen.height),
    zoom,
  };
}

/** Keeps the middle of a box's top edge where it was on screen. */
export function following(camera: Camera, before: Rect, now: Rect): Camera {
  const across = before.x + before.width / 2 - (now.x + now.width / 2);
  const { x, y, zoom } = camera;
  return { x: x + across * zoom, y: y + (before.y - now.y) * zoom, zoom };
}
