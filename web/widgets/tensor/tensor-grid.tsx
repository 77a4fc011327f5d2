import { useLayoutEffect } from "preact/hooks";
import type { SliceLayout, TensorWindow } from "#api";
import { formatNumber } from "../../engine/format.ts";
import type { Unit } from "../../engine/unit.ts";
import { ProblemNote } from "../controls.tsx";
import { visibleItems } from "../scroll-axis.ts";
import { toneOf } from "../tone.ts";
import { useQuery } from "../use-query.ts";
import { useViewport, Viewport } from "../viewport.tsx";
import type { SliceRequest } from "./address.ts";
import { type GridCell, gridAxes, indicesOf } from "./axes.ts";

const ROW_PX = 22;
const COLUMN_PX: Record<string, number> = {
  string: 200,
  complex64: 190,
  complex128: 300,
  int64: 150,
  uint64: 150,
};

type Props = {
  unit: Unit;
  address: SliceRequest;
  layout: SliceLayout;
  /** Of the finite elements, to shade cells by. */
  largest: number;
  chosen: GridCell | null;
  onChoose: (cell: GridCell) => void;
};

export function cellOf({ box, numbers, texts }: TensorWindow, { row, column }: GridCell) {
  const [down, across] = [row - box.row, column - box.column];
  if (down < 0 || down >= box.rows || across < 0 || across >= box.columns) return undefined;
  return { number: numbers[down * box.columns + across], text: texts[down * box.columns + across] };
}

function shadeOf(number: number | undefined, largest: number): string | undefined {
  if (!number || !Number.isFinite(number) || !(largest > 0)) return undefined;
  const share = Math.round((Math.abs(number) / largest) * 30);
  return `color-mix(in srgb, var(--${number < 0 ? "negative" : "positive"}) ${share}%, transparent)`;
}

const range = ({ begin, end }: { begin: number; end: number }) =>
  Array.from({ length: end - begin }, (_, i) => begin + i);

export function TensorGrid({ unit, address, layout, largest, chosen, onChoose }: Props) {
  const { down, across } = gridAxes(layout);
  const rowLabel = (row: number) =>
    indicesOf(layout, { row, column: 0 })
      .filter((_, axis) => down.includes(axis))
      .join(", ");
  const labelPx = 20 + 7.2 * down.map((axis) => layout.shape[axis]).join(", ").length;
  const columnPx = COLUMN_PX[layout.dtype] ?? 88;

  const viewport = useViewport(labelPx + layout.columns * columnPx, (layout.rows + 1) * ROW_PX);
  const rows = visibleItems(viewport.top, viewport.height - ROW_PX, ROW_PX, layout.rows);
  const columns = visibleItems(viewport.left, viewport.width - labelPx, columnPx, layout.columns);
  const box = {
    row: rows.begin,
    column: columns.begin,
    rows: Math.max(rows.end - rows.begin, 0),
    columns: Math.max(columns.end - columns.begin, 0),
  };
  const { value: shown, problem } = useQuery(
    () => unit.ask("tensor.window", { of: address, box }),
    [address, ...Object.values(box)],
  );

  useLayoutEffect(() => {
    if (!chosen || viewport.height === 0) return;
    // The labels cover the first row and column, so count them as part of the cell.
    viewport.reveal(chosen.column * columnPx, chosen.row * ROW_PX, labelPx + columnPx, 2 * ROW_PX);
  }, [chosen, viewport.height > 0]);

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.max(box.rows - 2, 1);
    const moves: Record<string, [number, number]> = {
      ArrowDown: [1, 0],
      ArrowUp: [-1, 0],
      ArrowRight: [0, 1],
      ArrowLeft: [0, -1],
      PageDown: [page, 0],
      PageUp: [-page, 0],
      End: [layout.rows, layout.columns],
      Home: [-layout.rows, -layout.columns],
    };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    const within = (index: number, count: number) => Math.min(Math.max(index, 0), count - 1);
    const from = chosen ?? box;
    onChoose({
      row: within(from.row + move[0], layout.rows),
      column: within(from.column + move[1], layout.columns),
    });
  }

  const place = (column: number) => ({
    left: `${labelPx + column * columnPx - viewport.left}px`,
    width: `${columnPx}px`,
  });

  function renderCell(row: number, column: number) {
    const { number, text } = (shown && cellOf(shown, { row, column })) ?? {};
    return (
      <span
        key={column}
        role="gridcell"
        class={toneOf(number)}
        aria-selected={row === chosen?.row && column === chosen.column}
        style={{ ...place(column), background: shadeOf(number, largest) }}
        onClick={() => onChoose({ row, column })}
      >
        {text ?? (number !== undefined && formatNumber(number, 4))}
      </span>
    );
  }

  return (
    <Viewport
      viewport={viewport}
      class="tensor-grid mono"
      role="grid"
      tabIndex={0}
      aria-label="Tensor values"
      aria-rowcount={layout.rows}
      aria-colcount={layout.columns}
      onKeyDown={onKeyDown}
    >
      {range(rows).map((row) => (
        <div key={row} role="row" style={{ top: `${(row + 1) * ROW_PX - viewport.top}px` }}>
          {range(columns).map((column) => renderCell(row, column))}
          <span role="rowheader" style={{ width: `${labelPx}px` }}>
            {rowLabel(row)}
          </span>
        </div>
      ))}
      <div role="row" class="tensor-grid-head">
        {range(columns).map((column) => (
          <span key={column} role="columnheader" style={place(column)}>
            {across === undefined ? "value" : indicesOf(layout, { row: 0, column })[across]}
          </span>
        ))}
        <span class="tensor-grid-corner" style={{ width: `${labelPx}px` }} />
      </div>
      <ProblemNote problem={problem} />
    </Viewport>
  );
}
