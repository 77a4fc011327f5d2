import { useRef } from "preact/hooks";
import type { PrPoint } from "#api";
import { cssValue, useCanvas } from "../../widgets/canvas.ts";
import type { LineStyle } from "../../widgets/chart/line-style.tsx";
import { drawAxes, pixelOf } from "../../widgets/plot-axes.ts";
import { useSize } from "../../widgets/use-size.ts";

export type PrLine = LineStyle & { points: PrPoint[] };

function least<T>(items: T[], measure: (item: T) => number): T | undefined {
  let best: T | undefined;
  for (const item of items) if (best === undefined || measure(item) < measure(best)) best = item;
  return best;
}

export const pointNear = (points: PrPoint[], threshold: number): PrPoint | undefined =>
  least(points, (point) => Math.abs(point.threshold - threshold));

type Props = {
  label: string;
  lines: PrLine[];
  /** Each line gets a dot there. */
  threshold: number;
  onHover: (threshold: number | null) => void;
  onPick: (threshold: number) => void;
};

export function PrPlot({ label, lines, threshold, onHover, onPick }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const x = { from: 0, to: 1, start: 46, end: size.width - 12 };
  const y = { from: 0, to: 1, start: size.height - 34, end: 8 };
  const placeOf = ({ recall, precision }: PrPoint) =>
    [pixelOf(x, recall), pixelOf(y, precision)] as const;

  function draw(context: CanvasRenderingContext2D) {
    drawAxes(context, x, y);
    context.fillStyle = cssValue("muted");
    context.textAlign = "center";
    context.fillText("recall", (x.start + x.end) / 2, size.height - 9);
    context.save();
    context.rotate(-Math.PI / 2);
    context.fillText("precision", -(y.start + y.end) / 2, 7);
    context.restore();

    context.lineWidth = 1.5;
    context.lineJoin = "round";
    for (const { colour, dash = [], points } of lines) {
      context.setLineDash(dash);
      context.beginPath();
      for (const point of points) context.lineTo(...placeOf(point));
      context.strokeStyle = colour;
      context.stroke();
    }
    context.setLineDash([]);
    context.strokeStyle = cssValue("surface");
    for (const { colour, points } of lines) {
      const marked = pointNear(points, threshold);
      if (!marked) continue;
      context.beginPath();
      context.arc(...placeOf(marked), 4.5, 0, 2 * Math.PI);
      context.fillStyle = colour;
      context.fill();
      context.stroke();
    }
  }
  useCanvas(canvas, size, draw, [lines, threshold]);

  function thresholdAt({ offsetX, offsetY }: MouseEvent): number | null {
    const distance = (point: PrPoint) => {
      const [left, top] = placeOf(point);
      return Math.hypot(left - offsetX, top - offsetY);
    };
    const all = lines.flatMap((line) => line.points);
    return least(all, distance)?.threshold ?? null;
  }

  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label={`Precision against recall for ${label}`}
      onPointerMove={(event) => onHover(thresholdAt(event))}
      onPointerLeave={() => onHover(null)}
      onPointerUp={(event) => onPick(thresholdAt(event) ?? threshold)}
    />
  );
}
