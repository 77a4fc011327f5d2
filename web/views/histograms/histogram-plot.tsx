import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { HistogramChart } from "#api";
import { formatCount, formatNumber } from "../../engine/format.ts";
import { useCanvas } from "../../widgets/canvas.ts";
import { valueAt } from "../../widgets/plot-axes.ts";
import { useSize } from "../../widgets/use-size.ts";
import { drawChart, drawCursor, type Scene } from "./draw.ts";
import { layOut, nearestSlice, percentilesOf, sharesOf } from "./layout.ts";
import { type Mode, zoom } from "./settings.ts";

const LEAST_DRAG_PX = 5;
const HELP = "Arrow keys read out a step. Drag along the steps, or press + and -, to zoom.";

/** `across` is the pointer's place along the axis of values. */
type Cursor = { slice: number; across?: number };

function describeSlice(chart: HistogramChart, slice: number): string {
  const [first = 0, last = 0] = [chart.first_steps[slice], chart.last_steps[slice]];
  const percentiles = percentilesOf(chart, slice);
  const at = (i: number) => formatNumber(percentiles[i] ?? 0, 3);
  const steps =
    first === last
      ? `step ${formatCount(first)}`
      : `steps ${formatCount(first)}–${formatCount(last)}`;
  return `${steps} · min ${at(0)} · median ${at(4)} · max ${at(8)}`;
}

function describeDetail({ chart, mode, layout: { values } }: Scene, { slice, across }: Cursor) {
  const size = chart.sizes[slice] ?? 0;
  const merged = chart.merged[slice] ?? 1;
  const total = `${formatCount(Math.round(size))} values`;
  if (mode === "bands") {
    const at = (i: number) => formatNumber(percentilesOf(chart, slice)[i] ?? 0, 3);
    return `7% ${at(1)} · 16% ${at(2)} · 84% ${at(6)} · 93% ${at(7)}`;
  }
  const shares = sharesOf(chart, slice);
  const binPixels = (values.end - values.start) / shares.length;
  const bin = Math.floor(((across ?? Number.NaN) - values.start) / binPixels);
  const share = shares[bin];
  if (share === undefined) return merged > 1 ? `mean of ${formatCount(merged)} histograms` : total;
  const edge = (i: number) => formatNumber(valueAt(values, values.start + i * binPixels), 3);
  return `${formatNumber(share * 100, 2)}% of ${total} in ${edge(bin)} to ${edge(bin + 1)}`;
}

function describeClipping({ occupied: { from, to }, axis }: HistogramChart): string {
  if (from >= axis.from && to <= axis.to) return "";
  return `Clipped: values run from ${formatNumber(from, 3)} to ${formatNumber(to, 3)}`;
}

type Props = { chart: HistogramChart; mode: Mode; colour: string; label: string };

export function HistogramPlot({ chart, mode, colour, label }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const scene = useMemo(
    (): Scene => ({ chart, mode, colour, layout: layOut(chart, mode, size) }),
    [chart, mode, colour, size],
  );
  const { layout } = scene;
  const lastSlice = layout.places.length - 1;
  const [cursor, setCursor] = useState<Cursor | null>(null);
  const [drag, setDrag] = useState<{ from: number; to: number } | null>(null);
  const read = { ...cursor, slice: Math.min(cursor?.slice ?? lastSlice, lastSlice) };

  // The keys go on from the same step once a zoom has changed the slices.
  const zoomedAt = useRef<number | null>(null);
  useEffect(() => {
    const step = zoomedAt.current;
    zoomedAt.current = null;
    if (step === null) return;
    setCursor({
      slice: Math.max(
        chart.first_steps.findLastIndex((first) => first <= step),
        0,
      ),
    });
  }, [chart]);

  useCanvas(canvas, size, (context) => drawChart(context, scene), [scene]);
  useCanvas(overlay, size, (context) => drawCursor(context, scene, cursor && read.slice, drag), [
    scene,
    cursor,
    drag,
  ]);

  const placeOf = ({ offsetX, offsetY }: PointerEvent) =>
    mode === "ridges" ? { along: offsetY, across: offsetX } : { along: offsetX, across: offsetY };

  function onPointerMove(event: PointerEvent) {
    const { along, across } = placeOf(event);
    setCursor({ slice: nearestSlice(layout, along), across });
    if (drag) setDrag({ ...drag, to: along });
  }

  function zoomTo(from: number, to: number) {
    zoom.value = {
      from: Math.max(Math.floor(from), chart.steps.from),
      to: Math.min(Math.ceil(to), chart.steps.to),
    };
  }

  function onPointerUp() {
    setDrag(null);
    if (!drag || Math.abs(drag.to - drag.from) < LEAST_DRAG_PX) return;
    const ends = [drag.from, drag.to].map((pixel) => valueAt(layout.steps, pixel));
    const [from, to] = [Math.min(...ends), Math.max(...ends)];
    if (from < chart.steps.to && to > chart.steps.from) zoomTo(from, to);
  }

  function showAllSteps() {
    zoom.value = null;
  }

  function onKeyDown(event: KeyboardEvent) {
    const moveTo = (slice: number) => () =>
      setCursor({ slice: Math.max(Math.min(slice, lastSlice), 0) });
    function zoomIn() {
      const step = chart.first_steps[read.slice] ?? 0;
      const reach = (chart.steps.to - chart.steps.from) / 8;
      zoomedAt.current = step;
      zoomTo(step - reach, step + reach);
    }
    const action = {
      ArrowLeft: moveTo(read.slice - 1),
      ArrowUp: moveTo(read.slice - 1),
      ArrowRight: moveTo(read.slice + 1),
      ArrowDown: moveTo(read.slice + 1),
      Home: moveTo(0),
      End: moveTo(lastSlice),
      "+": zoomIn,
      "=": zoomIn,
      "-": showAllSteps,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  return (
    <>
      <div class="histogram-plot">
        <canvas ref={canvas} />
        <canvas
          ref={overlay}
          role="img"
          tabIndex={0}
          aria-label={`Histograms of ${label}. ${HELP}`}
          onPointerDown={(event) => {
            if (event.button !== 0) return;
            event.currentTarget.setPointerCapture(event.pointerId);
            setDrag({ from: placeOf(event).along, to: placeOf(event).along });
          }}
          onPointerMove={onPointerMove}
          onPointerUp={onPointerUp}
          onPointerCancel={() => setDrag(null)}
          onPointerLeave={() => setCursor(null)}
          onBlur={() => setCursor(null)}
          onDblClick={showAllSteps}
          onKeyDown={onKeyDown}
        />
      </div>
      <output class="histogram-readout" aria-live={cursor ? "polite" : "off"} title={HELP}>
        <span class={cursor ? "clipped" : "clipped muted"}>{describeSlice(chart, read.slice)}</span>
        <span class="clipped muted">
          {cursor ? describeDetail(scene, read) : describeClipping(chart)}
        </span>
      </output>
    </>
  );
}
