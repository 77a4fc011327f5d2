import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { cssValue, useCanvas } from "../canvas.ts";
import { useSize } from "../use-size.ts";
import { canvasPainter } from "./canvas-painter.ts";
import { type Frame, frameOf } from "./frame.ts";
import { afterKey } from "./keys.ts";
import type { Interval, Scene } from "./lines.ts";
import { type ChartMark, Marks } from "./marks.tsx";
import { paintChart } from "./paint.ts";
import { X_FORMATS } from "./ticks.ts";
import { Tooltip } from "./tooltip.tsx";
import "./line-chart.css";

const LEAST_DRAG_PX = 4;

type Props = Scene & {
  label: string;
  /** Dragging proposes a range, and a double click null. */
  onZoom: (zoom: Interval | null) => void;
  onPick?: (x: number) => void;
  /** An x to point out. */
  mark?: number | null;
  marks?: ChartMark[] | undefined;
  /** The x under the pointer. Charts that share this show each other's cursor. */
  cursor?: Signal<number | null> | undefined;
  /** Elements to lay over the plot. */
  over?: (frame: Frame) => ComponentChildren;
};

type Pointer = { left: number; top: number; dragFrom: number | null };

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

function Mark({ frame, mark, xName, xNoun = xName, xKind = "count" }: Props & { frame: Frame }) {
  if (typeof mark !== "number" || mark < frame.x.from || mark > frame.x.to) return null;
  const { box } = frame;
  const left = frame.leftOf(mark);
  return (
    <div
      class={`chart-mark ${left > (box.left + box.right) / 2 ? "is-on-right" : ""}`}
      style={{ left: `${left}px`, top: `${box.top}px`, height: `${box.bottom - box.top}px` }}
    >
      <span>{`${xNoun} ${X_FORMATS[xKind](mark)}`}</span>
    </div>
  );
}

/** Fills its parent, which must have a height. */
export function LineChart(props: Props) {
  const { lines, xKind = "count", isLog, isLogX, yLimits, zoom, clip, cursor } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const pointer = useSignal<Pointer | null>(null);
  const keyedX = useRef<number | null>(null);
  const frame = useMemo(
    () => frameOf(size.width > 0 ? props : { ...props, lines: [] }, size),
    [lines, xKind, isLog, isLogX, yLimits, zoom, clip, props.footPx, size],
  );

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
    keyedX.current = null;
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

  function readOut(x: number) {
    keyedX.current = x;
    const { left, right, top } = frame.box;
    pointer.value = { left: Math.min(Math.max(frame.leftOf(x), left), right), top, dragFrom: null };
    if (cursor) cursor.value = x;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const x = keyedX.current ?? props.mark ?? null;
    if (event.key === "Enter" && x !== null) return props.onPick?.(x);
    const next = afterKey(event, props, frame.x, x);
    if (!next) return;
    event.preventDefault();
    if (next.x !== undefined) readOut(next.x);
    if (next.zoom !== undefined) props.onZoom(next.zoom);
  }

  // A zoom moves the point that the keys are on.
  useEffect(() => {
    if (keyedX.current !== null) readOut(keyedX.current);
  }, [frame]);

  function onPointerLeave() {
    keyedX.current = null;
    pointer.value = null;
    if (cursor) cursor.value = null;
  }

  return (
    <div class="line-chart">
      <canvas
        ref={canvas}
        role="img"
        aria-label={props.label}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onBlur={() => keyedX.current !== null && onPointerLeave()}
        onPointerMove={(event) => track(event, pointer.value?.dragFrom ?? null)}
        onPointerDown={onPointerDown}
        onPointerUp={onPointerUp}
        onPointerLeave={onPointerLeave}
        onDblClick={() => props.onZoom(null)}
      />
      {props.marks && <Marks marks={props.marks} frame={frame} />}
      <Mark {...props} frame={frame} />
      {props.over?.(frame)}
      <Overlay {...props} frame={frame} pointer={pointer} />
    </div>
  );
}
