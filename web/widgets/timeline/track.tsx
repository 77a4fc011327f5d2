// One lane of a timeline. It fetches what its pixels show, and turns gestures into zooms and picks.
import type { AriaAttributes } from "preact";
import { useRef, useState } from "preact/hooks";
import type { LaneBlocks, LaneView, UseLevels } from "#api";
import { formatBytes, formatCount } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import type { Span } from "../../state/time-span.ts";
import { cssValue, useCanvas } from "../canvas.ts";
import { ProblemNote } from "../controls.tsx";
import { useQuery } from "../use-query.ts";
import { useOnScreen, useSize } from "../use-size.ts";
import {
  type Block,
  blockAt,
  blocksOf,
  drawArea,
  drawBlocks,
  extentOf,
  levelAt,
  type Rule,
  SPAN_ROW_PX,
} from "./draw.ts";
import type { Zoom } from "./zoom.ts";

const LEAST_DRAG_PX = 5;
const AREA_PX = 64;
export const TRACK_MARGIN_PX = 2;

type Point = { x: number; y: number };

export type TrackPick = { timeUs: number; usPerPx: number; block: Block | undefined };

type Props = {
  zoom: Zoom;
  /** Of spans. */
  rows: number;
  /** Is called again when one of `inputs` changes. */
  ask(view: Omit<LaneView, "lane">): Promise<{ use?: UseLevels; ops?: LaneBlocks }>;
  inputs: unknown[];
  /** With a peak, memory is drawn above the spans. */
  peakBytes?: number;
  limit?: Rule | null;
  /** Is drawn as a line. */
  cursor?: { timeUs: number; isFaint: boolean } | undefined;
  /** Is drawn with a frame. */
  chosen?: Pick<Block, "row" | "fromUs" | "toUs"> | undefined;
  /** What the keys zoom in on. */
  focusUs: number;
  onPick(pick: TrackPick): void;
  /** For a drag with Shift. */
  onSelect?(span: Span): void;
  /** By `KeyboardEvent.key`, besides those that zoom and pan. */
  keys(blocks: Block[]): Record<string, () => void>;
  aria: AriaAttributes & { role?: "slider" };
};

function describeBlock({ name, count, fromUs, toUs }: Block): string {
  return count === 1
    ? `${name} (${formatMicros(toUs - fromUs)})`
    : `${name} and ${formatCount(count - 1)} more`;
}

export function Track(props: Props) {
  const { zoom, rows, peakBytes = 0, limit = null, cursor, chosen, focusUs } = props;
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);
  const { width } = size;
  const isOnScreen = useOnScreen(element);
  const [pointer, setPointer] = useState<Point | null>(null);
  const [dragFrom, setDragFrom] = useState<number | null>(null);

  const view = { from_us: zoom.fromUs, to_us: zoom.toUs, columns: width, rows };
  const { value: picture, problem } = useQuery(async () => {
    if (!isOnScreen || width === 0) return undefined;
    const { use, ops } = await props.ask(view);
    return { use, blocks: ops ? blocksOf(ops) : [] };
  }, [...props.inputs, isOnScreen, ...Object.values(view)]);
  const { use, blocks = [] } = picture ?? {};
  const spansPx = rows * SPAN_ROW_PX + TRACK_MARGIN_PX;
  const layout = { zoom, width, areaPx: peakBytes > 0 ? size.height - spansPx : TRACK_MARGIN_PX };
  function draw(context: CanvasRenderingContext2D) {
    context.font = `10.5px ${cssValue("mono")}`;
    context.textBaseline = "middle";
    if (use && peakBytes > 0) drawArea(context, use, layout, peakBytes, limit);
    drawBlocks(context, blocks, layout);
  }
  const drawnZoom = isOnScreen ? [zoom.fromUs, zoom.toUs] : [0, 0];
  useCanvas(canvas, size, draw, [picture, ...drawnZoom, limit?.bytes, limit?.label]);

  const usPerPx = zoom.widthUs / width;
  const timeAt = (x: number) => zoom.fromUs + x * usPerPx;
  const pointOf = (event: MouseEvent): Point => {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    return { x: Math.min(Math.max(event.clientX - left, 0), width), y: event.clientY - top };
  };

  function onPointerUp(event: PointerEvent) {
    if (dragFrom === null) return;
    setDragFrom(null);
    const { x, y } = pointOf(event);
    const [fromUs, toUs] = [timeAt(Math.min(x, dragFrom)), timeAt(Math.max(x, dragFrom))];
    if (Math.abs(x - dragFrom) < LEAST_DRAG_PX)
      props.onPick({ timeUs: timeAt(x), usPerPx, block: blockAt(blocks, layout, x, y) });
    else if (event.shiftKey && props.onSelect) props.onSelect([fromUs, toUs]);
    else zoom.to(toUs - fromUs, fromUs, 0);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const pan = (share: number) => () => zoom.to(zoom.widthUs, timeAt(share * width), 0);
    const actions: Record<string, () => void> = {
      Escape: () => zoom.reset(),
      "+": () => zoom.to(zoom.widthUs / 2, focusUs),
      "-": () => zoom.to(zoom.widthUs * 2, focusUs),
      ...props.keys(blocks),
      ...(event.shiftKey && { ArrowLeft: pan(-0.25), ArrowRight: pan(0.25) }),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  function onWheel(event: WheelEvent) {
    const { x } = pointOf(event);
    if (event.ctrlKey || event.metaKey) {
      zoom.to(zoom.widthUs * (event.deltaY > 0 ? 1.25 : 0.8), timeAt(x), x / width);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      zoom.to(zoom.widthUs, timeAt(event.deltaX), 0);
    } else {
      return;
    }
    event.preventDefault();
  }

  function renderTip({ x, y }: Point) {
    const block = blockAt(blocks, layout, x, y);
    const bytes = use && peakBytes > 0 ? levelAt(use, timeAt(x)) : undefined;
    const parts = [
      formatMicros(timeAt(x)),
      bytes !== undefined && formatBytes(bytes),
      block && describeBlock(block),
    ];
    const side = x < width / 2 ? { left: `${x + 12}px` } : { right: `${width - x + 12}px` };
    const top = `${Math.max(Math.min(y - 10, size.height - 21), 0)}px`;
    return (
      <div class="timeline-tip clipped" style={{ ...side, top }}>
        {parts.filter(Boolean).join(" · ")}
      </div>
    );
  }

  const across = ({ left, right }: { left: number; right: number }) => ({
    left: `${left}px`,
    width: `${right - left}px`,
  });
  return (
    <div
      ref={element}
      class="timeline-track"
      style={{ minHeight: `${spansPx + (peakBytes > 0 ? AREA_PX : TRACK_MARGIN_PX)}px` }}
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it has keys of its own.
      tabIndex={0}
      {...props.aria}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        setDragFrom(pointOf(event).x);
      }}
      onPointerMove={(event) => setPointer(pointOf(event))}
      onPointerUp={onPointerUp}
      onPointerCancel={() => setDragFrom(null)}
      onPointerLeave={() => setPointer(null)}
      onKeyDown={onKeyDown}
      onWheel={onWheel}
    >
      <canvas ref={canvas} />
      {cursor && (
        <div
          class={`timeline-cursor ${cursor.isFaint ? "faint" : ""}`}
          style={{ left: `${zoom.shareAt(cursor.timeUs + zoom.tickUs / 2) * 100}%` }}
        />
      )}
      {chosen && chosen.toUs >= zoom.fromUs && chosen.fromUs <= zoom.toUs && (
        <div
          class="timeline-chosen"
          style={{
            ...across(extentOf(chosen, layout)),
            top: `${layout.areaPx + chosen.row * SPAN_ROW_PX + 1}px`,
            height: `${SPAN_ROW_PX - 2}px`,
          }}
        />
      )}
      {dragFrom !== null && pointer && (
        <div
          class="timeline-drag"
          style={across({
            left: Math.min(dragFrom, pointer.x),
            right: Math.max(dragFrom, pointer.x),
          })}
        />
      )}
      {picture && pointer && renderTip(pointer)}
      <ProblemNote problem={problem} />
    </div>
  );
}
