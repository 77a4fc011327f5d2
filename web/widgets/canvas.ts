// Canvases take their colours from the same names as the CSS.
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { inTurn } from "../sources/turns.ts";
import { theme } from "../state/settings.ts";
import type { Size } from "./use-size.ts";

const cssValues = new Map<string, string>();

/** Asking the browser would make it work out the styles of all that has just changed. */
export function cssValue(name: string): string {
  const root = document.documentElement;
  const key = `${root.dataset.theme} ${name}`;
  const value = cssValues.get(key) || getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  cssValues.set(key, value);
  return value;
}

/** Clears and redraws, in CSS pixels, when the size, the theme or `inputs` change. */
export function useCanvas(
  canvas: RefObject<HTMLCanvasElement | null>,
  { width, height }: Size,
  draw: (context: CanvasRenderingContext2D) => void,
  inputs: unknown[],
): void {
  useLayoutEffect(() => {
    let isCurrent = true;
    void inTurn(() => {
      const context = canvas.current?.getContext("2d");
      if (!context || !isCurrent || width === 0) return;
      context.canvas.width = width * devicePixelRatio;
      context.canvas.height = height * devicePixelRatio;
      context.scale(devicePixelRatio, devicePixelRatio);
      draw(context);
    });
    return () => {
      isCurrent = false;
    };
  }, [width, height, theme.value, ...inputs]);
}
