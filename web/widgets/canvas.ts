// Canvases take their colours from the same names as the CSS.
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { theme } from "../state/settings.ts";
import type { Size } from "./use-size.ts";

export function cssValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Clears and redraws, in CSS pixels, when the size, the theme or `inputs` change. */
export function useCanvas(
  canvas: RefObject<HTMLCanvasElement | null>,
  { width, height }: Size,
  draw: (context: CanvasRenderingContext2D) => void,
  inputs: unknown[],
): void {
  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    context.canvas.width = width * devicePixelRatio;
    context.canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    draw(context);
  }, [width, height, theme.value, ...inputs]);
}
