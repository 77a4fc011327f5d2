import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { formatCount, formatNumber } from "../../engine/format.ts";
import { theme } from "../../state/settings.ts";
import { cssValue } from "../canvas.ts";
import { useSize } from "../use-size.ts";
import { drawLines, MARKER_LANE_PX } from "./draw-lines.ts";
import { type Interval, type Line, nearestIndex, plotted, xInterval, yAxis } from "./lines.ts";
import "uplot/dist/uPlot.min.css";
import "./line-chart.css";

const MOST_TOOLTIP_ROWS = 10;

type Props = {
  label: string;
  lines: Line[];
  /** What x counts, such as "step". Its values are whole numbers. */
  xName: string;
  isLog?: boolean;
  /** Null shows everything. Dragging proposes a range, and a double click null. */
  zoom: Interval | null;
  onZoom: (zoom: Interval | null) => void;
  onPick?: (x: number) => void;
};

type Scene = Props & { y: ReturnType<typeof yAxis> };
type Cursor = { x: number; left: number };

function formatTick(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e4 && magnitude < 1e6 && value % 100 === 0) return `${value / 1e3}k`;
  if (magnitude >= 1e6 && magnitude < 1e9 && value % 1e4 === 0) return `${value / 1e6}M`;
  return formatNumber(value, 10);
}

function makePlot(
  parent: HTMLElement,
  scene: () => Scene,
  setCursor: (cursor: Cursor | null) => void,
) {
  const axis: uPlot.Axis = {
    stroke: cssValue("muted"),
    font: `10.5px ${cssValue("sans")}`,
    grid: { stroke: cssValue("line"), width: 1 },
    ticks: { show: false },
    gap: 4,
  };
  const wholeSteps = Array.from({ length: 19 }, (_, power) =>
    [1, 2, 5].map((n) => n * 10 ** power),
  ).flat();
  const yTick = (place: number) =>
    scene().isLog
      ? formatNumber(10 ** (place * scene().y.unit), 3)
      : formatTick(place * scene().y.unit);
  let hasDragged = false;
  const options: uPlot.Options = {
    width: parent.clientWidth,
    height: parent.clientHeight,
    padding: [MARKER_LANE_PX, 18, 0, 0],
    legend: { show: false },
    series: [{}, {}],
    scales: { x: { time: false, auto: false }, y: { auto: false } },
    axes: [
      {
        ...axis,
        size: 22,
        space: 70,
        incrs: wholeSteps,
        values: (_, ticks) => ticks.map(formatTick),
      },
      {
        ...axis,
        space: 28,
        values: (_, ticks) => ticks.map(yTick),
        size: (_, labels) =>
          Math.max(36, ...(labels ?? []).map((label) => label.length * 6.4 + 10)),
      },
    ],
    cursor: {
      y: false,
      points: { show: false },
      drag: { setScale: false, dist: 4 },
      bind: { dblclick: () => null },
    },
    hooks: {
      draw: [
        (plot) =>
          drawLines(
            plot,
            scene().lines,
            (value) => plotted(value, !!scene().isLog) / scene().y.unit,
          ),
      ],
      setCursor: [
        (plot) => {
          const left = plot.cursor.left ?? -1;
          setCursor(
            left < 0 ? null : { x: plot.posToVal(left, "x"), left: left + plot.over.offsetLeft },
          );
        },
      ],
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          if (width <= 0) return;
          hasDragged = true;
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          const from = Math.floor(plot.posToVal(left, "x"));
          const to = Math.ceil(plot.posToVal(left + width, "x"));
          if (to - from > Math.abs(to) * 1e-12) scene().onZoom({ from, to });
        },
      ],
    },
  };
  // With no data at all uPlot would draw no axes.
  const plot = new uPlot(options, [[0], [null]], parent);
  plot.over.addEventListener("dblclick", () => scene().onZoom(null));
  plot.over.addEventListener("mousedown", () => {
    hasDragged = false;
  });
  plot.over.addEventListener("click", (event) => {
    if (!hasDragged) scene().onPick?.(plot.posToVal(event.offsetX, "x"));
  });
  return plot;
}

function Tooltip({ lines, xName, cursor, width }: Props & { cursor: Cursor; width: number }) {
  const points = lines
    .filter((line) => line.x.length > 0)
    .map((line) => {
      const i = nearestIndex(line.x, cursor.x);
      return { line, x: line.x[i] ?? 0, y: line.y[i] ?? 0 };
    })
    .sort((a, b) => b.y - a.y || 0);
  const side =
    cursor.left < width / 2
      ? { left: `${cursor.left + 12}px` }
      : { right: `${width - cursor.left + 12}px` };
  return (
    <div class="chart-tooltip" style={side}>
      {points.slice(0, MOST_TOOLTIP_ROWS).map(({ line, x, y }) => (
        <div key={line.label}>
          <span class="swatch" style={{ background: line.colour }} />
          <span class="clipped">{line.label}</span>
          <b>{formatNumber(y, 7)}</b>
          <span class="muted">{`${xName} ${formatCount(x)}`}</span>
        </div>
      ))}
      {points.length > MOST_TOOLTIP_ROWS && (
        <p class="muted">and {points.length - MOST_TOOLTIP_ROWS} lower</p>
      )}
    </div>
  );
}

/** Fills its parent, which must have a height. */
export function LineChart(props: Props) {
  const { lines, zoom, isLog = false } = props;
  const parent = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const scene = useRef<Scene>({ ...props, y: { from: 0, to: 1, unit: 1 } });
  scene.current = { ...props, y: scene.current.y };
  const size = useSize(parent);
  const [cursor, setCursor] = useState<Cursor | null>(null);

  useLayoutEffect(() => {
    plot.current = parent.current && makePlot(parent.current, () => scene.current, setCursor);
    return () => plot.current?.destroy();
  }, [theme.value]);

  useLayoutEffect(() => {
    const x = zoom ?? xInterval(lines);
    const y = yAxis(lines, x, isLog);
    scene.current.y = y;
    if (size.width === 0) return;
    plot.current?.batch((chart: uPlot) => {
      chart.setScale("x", { min: x.from, max: x.to });
      chart.setScale("y", { min: y.from, max: y.to });
      chart.setSize(size);
    });
  }, [lines, zoom, isLog, size, theme.value]);

  return (
    <div class="line-chart">
      <div ref={parent} class="line-chart-plot" role="img" aria-label={props.label} />
      {cursor && lines.length > 0 && <Tooltip {...props} cursor={cursor} width={size.width} />}
    </div>
  );
}
