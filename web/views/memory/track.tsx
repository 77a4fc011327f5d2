import { useRef, useState } from "preact/hooks";
import type { DeviceTrack, Instant } from "#api";
import { formatBytes, formatCount } from "../../engine/format.ts";
import { formatMicros, parseBytes, shortDevice } from "../../engine/memory.ts";
import { useCanvas } from "../../widgets/canvas.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen, useSize } from "../../widgets/use-size.ts";
import { drawTrack, MOST_ROWS, OP_ROW_PX, spanAt, type TrackLayout } from "./draw-track.ts";
import { budgetText, pickInstant, type Shown, type Span, zoomTo } from "./settings.ts";

const LEAST_DRAG_PX = 5;

/** A click this near to the peak means the peak, which may be narrower than a pixel. */
const SNAP_PX = 2;

type Point = { x: number; y: number };

type TipProps = { track: DeviceTrack; layout: TrackLayout; at: Point; timeUs: number };

function Tip({ track, layout, at, timeUs }: TipProps) {
  const span = spanAt(track, layout, at.x, at.y);
  const bytes = track.levels[Math.floor((at.x / layout.width) * track.levels.length)] ?? 0;
  const side = at.x < layout.width / 2 ? { left: at.x + 10 } : { right: layout.width - at.x + 10 };
  const parts = [
    formatMicros(timeUs),
    layout.peakBytes > 0 && formatBytes(bytes),
    span && `${span.longest.name} (${formatMicros(span.longest.duration_us)})`,
    span && span.ops > 1 && `${formatCount(span.ops - 1)} more`,
  ];
  const style = Object.fromEntries(Object.entries(side).map(([key, px]) => [key, `${px}px`]));
  return (
    <div class="memory-tip clipped" style={style}>
      {parts.filter(Boolean).join(" · ")}
    </div>
  );
}

type Props = {
  shown: Shown;
  device: number;
  span: Span;
  instant: Instant | undefined;
  isChosen: boolean;
};

export function Track({ shown, device, span: [fromUs, toUs], instant, isChosen }: Props) {
  const { owner, source, step } = shown;
  const {
    name = "",
    peak_bytes = 0,
    variable_bytes = 0,
    total_bytes = 0,
    peak_us = 0,
    rows: allRows = 1,
  } = step.devices[device] ?? {};
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);
  const isOnScreen = useOnScreen(element);
  const [pointer, setPointer] = useState<Point | null>(null);
  const [dragFrom, setDragFrom] = useState<number | null>(null);

  const rows = Math.min(Math.max(allRows, 1), MOST_ROWS);
  const window = { device, from_us: fromUs, to_us: toUs, columns: size.width, rows };
  const { value: track, problem } = useQuery(
    () => (isOnScreen ? owner.unit.ask("memory.track", { source, window }) : undefined),
    [shown, isOnScreen, ...Object.values(window)],
  );
  const layout: TrackLayout = {
    width: size.width,
    areaPx: peak_bytes > 0 ? size.height - rows * OP_ROW_PX - 2 : 3,
    peakBytes: peak_bytes,
    variableBytes: variable_bytes,
    totalBytes: total_bytes,
    budgetBytes: step.estimate ? parseBytes(budgetText.value) : null,
  };
  useCanvas(canvas, size, (context) => track && drawTrack(context, track, layout), [
    track,
    layout.budgetBytes,
    total_bytes,
  ]);

  const widthUs = toUs - fromUs;
  const timeAt = (x: number) => fromUs + (x / size.width) * widthUs;
  const leftOf = (us: number) => ((us + 0.5 - fromUs) / widthUs) * size.width;
  const pointOf = (event: MouseEvent): Point => {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    return { x: Math.min(Math.max(event.clientX - left, 0), size.width), y: event.clientY - top };
  };

  function pick(timeUs: number | null) {
    const last = step.duration_us - 1;
    pickInstant(name, timeUs === null ? null : Math.min(Math.max(Math.floor(timeUs), 0), last));
    const shownUs = timeUs ?? peak_us;
    if (shownUs < fromUs || shownUs > toUs) zoomTo(step, widthUs, shownUs);
  }

  function onPointerUp(event: PointerEvent) {
    if (dragFrom === null) return;
    setDragFrom(null);
    const { x } = pointOf(event);
    if (Math.abs(x - dragFrom) >= LEAST_DRAG_PX) {
      zoomTo(step, Math.abs(timeAt(x) - timeAt(dragFrom)), timeAt(Math.min(x, dragFrom)), 0);
    } else {
      pick(peak_bytes > 0 && Math.abs(x - leftOf(peak_us)) <= SNAP_PX ? null : timeAt(x));
    }
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const now = instant?.time_us ?? 0;
    const move = (to: number | null | undefined) => pick(isChosen ? (to ?? now) : now);
    const actions: Record<string, () => void> = {
      ArrowLeft: () => move(instant?.previous_us),
      ArrowRight: () => move(instant?.next_us),
      PageUp: () => pick(now - widthUs / 10),
      PageDown: () => pick(now + Math.ceil(widthUs / 10)),
      Home: () => pick(0),
      End: () => pick(step.duration_us),
      Enter: () => pick(null),
      Escape: () => zoomTo(step, step.duration_us, 0),
      "+": () => zoomTo(step, widthUs / 2, now),
      "-": () => zoomTo(step, widthUs * 2, now),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  function onWheel(event: WheelEvent) {
    const { x } = pointOf(event);
    if (event.ctrlKey || event.metaKey) {
      zoomTo(step, widthUs * (event.deltaY > 0 ? 1.25 : 0.8), timeAt(x), x / size.width);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      zoomTo(step, widthUs, timeAt(event.deltaX), 0);
    } else {
      return;
    }
    event.preventDefault();
  }

  const nowUs = instant?.time_us ?? 0;
  return (
    <div
      ref={element}
      class="memory-track"
      style={{ minHeight: `${rows * OP_ROW_PX + (peak_bytes > 0 ? 64 : 6)}px` }}
      role="slider"
      tabIndex={0}
      aria-label={`Instant on ${shortDevice(name)}`}
      aria-valuemin={0}
      aria-valuemax={step.duration_us}
      aria-valuenow={nowUs}
      aria-valuetext={formatMicros(nowUs)}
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
      {instant && (
        <div
          class={`memory-cursor ${isChosen ? "" : "faint"}`}
          style={{ left: `${leftOf(nowUs)}px` }}
        />
      )}
      {dragFrom !== null && pointer && (
        <div
          class="memory-drag"
          style={{
            left: `${Math.min(dragFrom, pointer.x)}px`,
            width: `${Math.abs(dragFrom - pointer.x)}px`,
          }}
        />
      )}
      {track && pointer && (
        <Tip track={track} layout={layout} at={pointer} timeUs={Math.floor(timeAt(pointer.x))} />
      )}
      <ProblemNote problem={problem} />
    </div>
  );
}
