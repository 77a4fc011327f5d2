// Draws a heat map of tags by step, and reads out its cells.
import { useRef, useState } from "preact/hooks";
import type { HeatScale, TagHeatMap } from "#api";
import { formatCount, formatNumber } from "../../engine/format.ts";
import { showOnChart } from "../../state/scalars-link.ts";
import { purge } from "../../state/settings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import { cssValue, useCanvas } from "../../widgets/canvas.ts";
import { xTicks } from "../../widgets/chart/ticks.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { pixelOf } from "../../widgets/plot-axes.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { type Size, useSize } from "../../widgets/use-size.ts";
import "./heat-plot.css";

const CELL_PX = { leastWidth: 4, leastHeight: 2, mostHeight: 26 };
const LABEL_PX = 14;
const AXIS_PX = 22;
const MARGIN_PX = 12;
const HELP = "Arrow keys read out a cell. Click it, or press Enter, for its tag's chart.";

type Drawn = { map: TagHeatMap; tags: string[]; scale: HeatScale };

const gutterOf = ({ width }: Size) => Math.round(Math.min(width * 0.34, 300));

/** Where the first cell is, and how large each. */
function cellsOf({ rows, columns }: TagHeatMap, size: Size) {
  const left = gutterOf(size);
  const width = (size.width - left - MARGIN_PX) / columns;
  const height = Math.min((size.height - AXIS_PX - MARGIN_PX) / rows, CELL_PX.mostHeight);
  return { left, top: MARGIN_PX, width, height };
}

/** A pixel for each cell. */
function pictureOf({ columns, rows, members, values, heats }: TagHeatMap): HTMLCanvasElement {
  const rgb = (name: string) => Number.parseInt(cssValue(name).slice(1), 16);
  const [plain, grown, shrunk] = [rgb("sunken"), rgb("code-keyword"), rgb("positive")];
  const [nan, inf] = [rgb("nan"), rgb("inf")];
  const image = new ImageData(columns, rows);
  for (const [cell, heat] of heats.entries()) {
    const value = values[cell] ?? 0;
    const isFault = !Number.isFinite(value);
    if (members[cell] === -1 || (!isFault && Number.isNaN(heat))) continue;
    const full = isFault ? (Number.isNaN(value) ? nan : inf) : heat < 0 ? shrunk : grown;
    // What shrank stays pale, so that NaN stands out from it without telling red from green.
    const share = isFault ? 1 : heat < 0 ? -0.4 * heat : heat;
    for (let channel = 0, shift = 16; channel < 3; channel++, shift -= 8) {
      image.data[4 * cell + channel] =
        ((plain >> shift) & 255) * (1 - share) + ((full >> shift) & 255) * share;
    }
    image.data[4 * cell + 3] = 255;
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function paint(context: CanvasRenderingContext2D, { map, tags }: Drawn, size: Size): void {
  const { left, top, width, height } = cellsOf(map, size);
  context.imageSmoothingEnabled = false;
  context.drawImage(pictureOf(map), left, top, width * map.columns, height * map.rows);
  context.font = `11px ${cssValue("sans")}`;
  context.fillStyle = cssValue("muted");
  context.textBaseline = "middle";
  context.textAlign = "right";
  for (let row = 0; row < map.rows; row += Math.ceil(LABEL_PX / height)) {
    let label = tags[Math.ceil((row * tags.length) / map.rows)]?.slice(-80) ?? "";
    while (label.length > 2 && context.measureText(label).width > left - MARGIN_PX)
      label = `…${label.slice(2)}`;
    context.fillText(label, left - 6, top + (row + 0.5) * height);
  }
  context.textAlign = "center";
  const axis = { ...map.steps, start: left + width / 2, end: left + width * (map.columns - 0.5) };
  const bottom = top + height * map.rows;
  for (const { value, label } of xTicks(map.steps, (axis.end - axis.start) / 80, "count")) {
    const x = Math.round(pixelOf(axis, value));
    context.fillRect(x, bottom, 1, 4);
    context.fillText(label, x, bottom + 13);
  }
}

function pointAt({ map, tags }: Drawn, cell: number) {
  const member = map.members[cell] ?? -1;
  const tag = tags[member];
  if (tag === undefined) return undefined;
  const [step = 0, value = 0] = [map.point_steps[cell], map.values[cell]];
  return { tag, step, value, start: map.starts[member] ?? Number.NaN };
}

function describeCell(drawn: Drawn, cell: number | null): string {
  const { map, tags } = drawn;
  if (cell === null) {
    const shared =
      tags.length > map.rows ? `${formatCount(tags.length)} tags share these rows. ` : "";
    return `${shared}A cell shows its first NaN or Inf, or else its point farthest from zero. Click one for its chart.`;
  }
  const point = pointAt(drawn, cell);
  if (!point) return "Nothing was logged here.";
  const { tag, step, value, start } = point;
  const growth = Math.abs(value) / start;
  const against = Number.isFinite(growth)
    ? `, ${formatNumber(growth, 3)} times the ${formatNumber(start, 3)} of its first nonzero points`
    : "";
  return `${tag} · step ${formatCount(step)} · ${formatNumber(value)}${against}`;
}

function Legend({ map: { range }, scale }: Drawn) {
  const isGrowth = scale === "growth";
  return (
    <span class="heat-legend muted">
      {range && (
        <>
          {isGrowth ? `1/${1 / range.from}` : formatNumber(range.from, 3)}
          <span class={`heat-scale ${isGrowth ? "is-diverging" : ""}`} />
          {isGrowth ? `${range.to} times` : formatNumber(range.to, 3)}
        </>
      )}
      <span class="flag is-nan">NaN</span>
      <span class="flag is-inf">Inf</span>
    </span>
  );
}

type Props = { run: OpenRun; rows: RunSeries[]; scale: HeatScale };

export function HeatPlot({ run, rows, scale }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const { value: answer, problem } = useQuery(async () => {
    if (size.width === 0) return undefined;
    const most = (room: number, least: number) => Math.max(Math.floor(room / least), 1);
    const view = {
      scale,
      purge: purge.value,
      most_rows: most(size.height - AXIS_PX - MARGIN_PX, CELL_PX.leastHeight),
      most_columns: most(size.width - gutterOf(size), CELL_PX.leastWidth),
    };
    const map = await run.unit.ask("run.heat_map", { series: rows.map((row) => row.series), view });
    return { map, tags: rows.map(({ tag }) => tag), scale };
  }, [rows, scale, size, purge.value]);
  const drawn = answer?.map.rows ? answer : undefined;
  useCanvas(canvas, size, (context) => drawn && paint(context, drawn, size), [drawn]);
  const [cursor, setCursor] = useState<{ row: number; column: number } | null>(null);

  const { rows: rowCount = 0, columns = 0 } = drawn?.map ?? {};
  const cells = drawn && cellsOf(drawn.map, size);
  const cellOf = (at: typeof cursor) =>
    at && at.row >= 0 && at.row < rowCount && at.column >= 0 && at.column < columns
      ? at.row * columns + at.column
      : null;
  const placeOf = ({ offsetX, offsetY }: MouseEvent) =>
    cells
      ? {
          row: Math.floor((offsetY - cells.top) / cells.height),
          column: Math.floor((offsetX - cells.left) / cells.width),
        }
      : null;

  function open(at: typeof cursor) {
    const point = drawn && pointAt(drawn, cellOf(at) ?? -1);
    if (!point) return;
    const { training, part } = run;
    const spot = { run: part.name, tag: point.tag, x: point.step, around: null };
    showOnChart(training.whole ?? training, spot);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter") return open(cursor);
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[
      event.key
    ];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const [down = 0, right = 0] = move;
    const next = cursor ? { row: cursor.row + down, column: cursor.column + right } : null;
    if (cellOf(cursor) === null) setCursor({ row: 0, column: 0 });
    else if (cellOf(next) !== null) setCursor(next);
  }

  const cell = cellOf(cursor);
  return (
    <>
      <ProblemNote problem={problem} />
      <div class="heat-plot">
        <canvas
          ref={canvas}
          role="img"
          tabIndex={0}
          aria-label={`Heat map of ${formatCount(rows.length)} tags by step. ${HELP}`}
          onPointerMove={(event) => setCursor(placeOf(event))}
          onPointerLeave={() => setCursor(null)}
          onClick={(event) => open(placeOf(event))}
          onBlur={() => setCursor(null)}
          onKeyDown={onKeyDown}
        />
        {cursor && cells && cell !== null && (
          <div
            class="heat-cursor"
            style={{
              left: `${cells.left + cursor.column * cells.width}px`,
              top: `${cells.top + cursor.row * cells.height}px`,
              width: `${cells.width}px`,
              height: `${cells.height}px`,
            }}
          />
        )}
      </div>
      <footer class="heat-footer">
        <output class={`clipped spacer ${cell === null ? "muted" : ""}`}>
          {drawn && describeCell(drawn, cell)}
        </output>
        {drawn && <Legend {...drawn} />}
      </footer>
    </>
  );
}
