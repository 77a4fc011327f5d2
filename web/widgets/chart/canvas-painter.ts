import type { Painter } from "./paint.ts";

const ALIGNMENTS = { start: "left", middle: "center", end: "right" } as const;

export function canvasPainter(
  context: CanvasRenderingContext2D,
  font: string,
  textColour: string,
): Painter {
  context.font = font;
  context.textBaseline = "middle";
  context.lineJoin = "round";
  return {
    path({ stroke, fill, width = 1, dash = [], opacity = 1 }, draw) {
      context.beginPath();
      draw({
        moveTo: (x, y) => context.moveTo(x, y),
        lineTo: (x, y) => context.lineTo(x, y),
        dot(x, y, radius) {
          context.moveTo(x + radius, y);
          context.arc(x, y, radius, 0, 2 * Math.PI);
        },
      });
      context.globalAlpha = opacity;
      if (fill) {
        context.fillStyle = fill;
        context.fill();
      }
      if (stroke) {
        context.strokeStyle = stroke;
        context.lineWidth = width;
        context.setLineDash(dash);
        context.stroke();
      }
      context.globalAlpha = 1;
    },
    text(text, x, y, anchor) {
      context.fillStyle = textColour;
      context.textAlign = ALIGNMENTS[anchor];
      context.fillText(text, x, y);
    },
    clipped({ left, top, right, bottom }, draw) {
      context.save();
      context.beginPath();
      context.rect(left, top, right - left, bottom - top);
      context.clip();
      draw();
      context.restore();
    },
  };
}
