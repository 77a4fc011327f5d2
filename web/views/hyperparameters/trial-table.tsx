// biome-ignore-all lint/a11y/useSemanticElements: a virtual grid cannot be a <table>
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid takes the focus as a whole
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys as a whole

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { visibleItems } from "../../widgets/scroll-axis.ts";
import { toneOf } from "../../widgets/tone.ts";
import { useSize } from "../../widgets/use-size.ts";
import { ROW_PX } from "../../widgets/virtual-list.tsx";
import { type Column, nameColumn, tableColumns } from "./columns.ts";
import { hoveredId, selectedId, sortedRows, winners } from "./ranking.ts";
import { colourOfRow, type Row, shownStateOf, showOnlyRows, toggleRow } from "./rows.ts";
import { sortChoice } from "./settings.ts";
import { HEAD_PX, HEAD_ROWS, TableHead } from "./table-head.tsx";
import "./table.css";

/** Rows drawn beyond each edge, so that scrolling does not outrun them. */
const SPARE_ROWS = 8;
/** The share of the width. Names stay in place, so on a phone they could cover every value. */
const MOST_FOR_NAMES = 0.55;

type Placed = { column: Column; index: number; left: number; isStart: boolean };

function placeColumns(columns: Column[], left: number): Placed[] {
  let next = left;
  return columns.map((column, i) => {
    const isStart =
      column.kind === "hparam" ? columns[i - 1]?.kind !== "hparam" : column.kind === "best";
    next += column.widthPx;
    return { column, index: i + 2, left: next - column.widthPx, isStart };
  });
}

function NameCell({ row }: { row: Row }) {
  const shown = shownStateOf(row);
  const colour = colourOfRow(row);
  return (
    <div class="hp-name" role="gridcell">
      <input
        type="checkbox"
        tabIndex={-1}
        aria-label={`Show ${row.name}`}
        checked={shown === true}
        indeterminate={shown === "mixed"}
        style={{ accentColor: colour }}
        onChange={() => toggleRow(row)}
      />
      <span class="clipped at-start" title={row.members.map(({ run }) => run.name).join("\n")}>
        <bdi>
          {row.name}
          {row.note && <span class="muted"> · {row.note}</span>}
        </bdi>
      </span>
      {row.hasFailed && <span class="flag is-bad">failed</span>}
      <button type="button" class="link" tabIndex={-1} onClick={() => showOnlyRows([row])}>
        Only
      </button>
    </div>
  );
}

function valueCell(row: Row, { column, index, left, isStart }: Placed) {
  const cell = column.cellOf(row);
  const best = sortedRows.value.length > 1 ? winners.value.get(column) : undefined;
  const isBest = best !== undefined && best.value === cell?.number;
  const classes = [
    "hp-cell",
    isStart && "hp-start",
    column.isNumeric && "is-numeric",
    isBest && "is-best",
    (!cell || column.kind === "step") && "muted",
    toneOf(cell?.number),
  ];
  return (
    <div
      key={column.key}
      role="gridcell"
      aria-colindex={index}
      class={classes.filter(Boolean).join(" ")}
      title={cell && cell.text + (isBest ? " (best of the listed runs)" : "")}
      style={{ left: `${left}px`, width: `${column.widthPx}px` }}
    >
      {cell?.label ?? "–"}
    </div>
  );
}

/** Only the rows and columns on screen are laid out. The names and the head stay in place. */
export function TrialTable() {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(scroller);
  const [scroll, setScroll] = useState({ left: 0, top: 0 });
  const rows = sortedRows.value;
  const namePx = Math.min(nameColumn.value.widthPx, Math.max(width * MOST_FOR_NAMES, 120));
  const columns = tableColumns.value;
  const widthPx = columns.reduce((sum, column) => sum + column.widthPx, namePx);
  const onScreen = placeColumns(columns, namePx).filter(
    ({ column, left }) =>
      left + column.widthPx > scroll.left && left < scroll.left + width + namePx,
  );
  const { begin, end } = visibleItems(scroll.top, height, ROW_PX, rows.length);
  const first = Math.max(begin - SPARE_ROWS, 0);
  const drawn = rows.slice(first, end + SPARE_ROWS);
  const selected = rows.findIndex((row) => row.id === selectedId.value);

  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [sortChoice.value]);

  useLayoutEffect(() => {
    const target = scroller.current;
    if (!target || selected < 0) return;
    const lowest = (selected + 1) * ROW_PX + HEAD_PX - target.clientHeight;
    target.scrollTop = Math.min(Math.max(target.scrollTop, lowest), selected * ROW_PX);
  }, [selectedId.value]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    const page = Math.max(Math.floor((height - HEAD_PX) / ROW_PX) - 1, 1);
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: rows.length,
      Home: -rows.length,
    };
    const move = moves[event.key];
    const row = rows[selected];
    if (move !== undefined) {
      const to = (selected < 0 ? begin - 1 : selected) + move;
      selectedId.value = rows[Math.min(Math.max(to, 0), rows.length - 1)]?.id ?? null;
    } else if (row && event.key === " ") toggleRow(row);
    else if (row && event.key === "Enter") showOnlyRows([row]);
    else if (row && event.key === "Escape") selectedId.value = null;
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      class="hp-table"
      role="grid"
      tabIndex={0}
      aria-label="Runs"
      aria-rowcount={rows.length + HEAD_ROWS}
      aria-colcount={columns.length + 1}
      aria-activedescendant={drawn[selected - first] && `${id}-${selectedId.value}`}
      style={{ "--name-width": `${namePx}px` }}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: at }) => setScroll({ left: at.scrollLeft, top: at.scrollTop })}
    >
      <TableHead />
      <div
        class="hp-body"
        role="rowgroup"
        style={{ width: `${widthPx}px`, height: `${rows.length * ROW_PX}px` }}
        onPointerLeave={() => {
          hoveredId.value = null;
        }}
      >
        {drawn.map((row, i) => (
          <div
            key={row.id}
            id={`${id}-${row.id}`}
            class="hp-row"
            role="row"
            aria-rowindex={first + i + HEAD_ROWS + 1}
            aria-selected={first + i === selected}
            style={{ top: `${(first + i) * ROW_PX}px`, height: `${ROW_PX}px` }}
            onClick={() => {
              selectedId.value = row.id;
            }}
            onPointerEnter={() => {
              hoveredId.value = row.id;
            }}
          >
            <NameCell row={row} />
            {onScreen.map((placed) => valueCell(row, placed))}
          </div>
        ))}
      </div>
    </div>
  );
}
