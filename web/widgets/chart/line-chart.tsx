import { type Signal, useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { formatNumber } from "../../engine/format.ts";
import { cssValue, useCanvas } from "../canvas.ts";
import { useSize } from "../use-size.ts";
import { canvasPainter } from "./canvas-painter.ts";
import { type Frame, frameOf } from "./frame.ts";
import { type Interval, nearestIndex, type Scene } from "./lines.ts";
import { paintChart } from "./paint.ts";
import { X_FORMATS } from "./ticks.ts";
import "./line-chart.css";

const MOST_TOOLTIP_ROWS = 10;
const LEAST_DRAG_PX = 4;

type Props = Scene & {
  label: string;
  /** Dragging proposes a range, and a double click null. */
  onZoom: (zoom: Interval | null) => void;
  onPick?: (x: number) => void;
  /** The x under the pointer. Charts that share this show each other's cursor. */
  cursor?: Signal<number | null> | undefined;
};

type Pointer = { left: number; top: number; dragFrom: number | null };

function Tooltip({
  lines,
  xName,
  xKind = "count",
  frame,
  pointer,
}: Scene & { frame: Frame; pointer: Pointer }) {
  const x = frame.xAt(pointer.left);
  const points = lines
    .filter((line) => line.x.length > 0)
    .map((line) => {
      const i = nearestIndex(line.x, x);
      const y = line.y[i] ?? 0;
      return { line, i, y, distance: Math.abs(frame.topOf(y) - pointer.top) || 0 };
    })
    .sort((a, b) => a.distance - b.distance);
  const listed = points.slice(0, MOST_TOOLTIP_ROWS).sort((a, b) => b.y - a.y || 0);
  const isOnLeft = pointer.left < (frame.box.left + frame.box.right) / 2;
  return (
    <div
      class="chart-tooltip"
      style={
        isOnLeft
          ? { left: `${pointer.left + 12}px` }
          : { right: `calc(100% - ${pointer.left - 12}px)` }
      }
    >
      {listed.map(({ line, i, y }, row) => (
        <div key={row}>
          <span class="swatch" style={{ background: line.colour }} />
          <span class="clipped">{line.label}</span>
          <b>{formatNumber(y, 7)}</b>
          <span class="muted">
            {line.raw && `raw ${formatNumber(line.raw[i] ?? 0, 7)}, `}
            {line.noteAt?.(i) ?? `${xName} ${X_FORMATS[xKind](line.x[i] ?? 0)}`}
          </span>
        </div>
      ))}
      {points.length > listed.length && (
        <p class="muted">and {points.length - listed.length} further away</p>
      )}
    </div>
  );
}

/** Apart from the canvas, so that moving the pointer draws no line again. */
function Overlay({
  frame,
  pointer,
  ...props
}: Props & { frame: Frame; pointer: Signal<Pointer | null> }) {
  const own = pointer.value;
  const shared = props.cursor?.value ?? null;
  const left = own?.left ?? (shared === null ? Number.NaN : frame.leftOf(shared));
  const { box } = frame;
  if (!(left >= box.left && left <= box.right)) return null;
  const from = own?.dragFrom ?? left;
  const span = {
    left: `${Math.min(from, left)}px`,
    width: `${Math.abs(left - from)}px`,
    top: `${box.top}px`,
    height: `${box.bottom - box.top}px`,
  };
  return (
    <>
      <div class="chart-cursor" style={span} />
      {own && own.dragFrom === null && props.lines.length > 0 && (
        <Tooltip {...props} frame={frame} pointer={own} />
      )}
    </>
  );
}

/** Fills its parent, which must have a height. */
export function LineChart(props: Props) {
  const { lines, xKind = "count", isLog, zoom, clip, cursor } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const pointer = useSignal<Pointer | null>(null);
  const frame = useMemo(() => frameOf(props, size), [lines, xKind, isLog, zoom, clip, size]);

  function draw(context: CanvasRenderingContext2D) {
    const palette = {
      grid: cssValue("line"),
      muted: cssValue("muted"),
      nan: cssValue("nan"),
      inf: cssValue("inf"),
    };
    paintChart(
      canvasPainter(context, `10.5px ${cssValue("sans")}`, palette.muted),
      frame,
      lines,
      palette,
    );
  }
  useCanvas(canvas, size, draw, [frame]);

  function track({ offsetX, offsetY }: PointerEvent, dragFrom: number | null | "here") {
    const left = Math.min(Math.max(offsetX, frame.box.left), frame.box.right);
    pointer.value = { left, top: offsetY, dragFrom: dragFrom === "here" ? left : dragFrom };
    if (cursor) cursor.value = frame.xAt(left);
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    canvas.current?.setPointerCapture(event.pointerId);
    track(event, "here");
  }

  function onPointerUp(event: PointerEvent) {
    const { left, dragFrom } = pointer.value ?? {};
    track(event, null);
    if (left === undefined || dragFrom === undefined || dragFrom === null) return;
    if (Math.abs(left - dragFrom) < LEAST_DRAG_PX) return props.onPick?.(frame.xAt(left));
    const [from, to] = [frame.xAt(Math.min(left, dragFrom)), frame.xAt(Math.max(left, dragFrom))];
    props.onZoom(xKind === "count" ? { from: Math.floor(from), to: Math.ceil(to) } : { from, to });
  }

  function onPointerLeave() {
    pointer.value = null;
    if (cursor) cursor.value = null;
  }

  return (
    <div class="line-chart">
      <canvas
        ref={canvas}
        role="img"
        aria-label={props.label}
        onPointerMove={(event) => track(event, pointer.value?.dragFrom ?? null)}
        onPointerDown={onPointerDown}
        onPointerUp={onPointerUp}
        onPointerLeave={onPointerLeave}
        onDblClick={() => props.onZoom(null)}
      />
      <Overlay {...props} frame={frame} pointer={pointer} />
    </div>
  );
}
