import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect } from "preact/hooks";
import { visibleItems } from "./scroll-axis.ts";
import { useViewport, Viewport } from "./viewport.tsx";
import "./virtual-list.css";

export const ROW_PX = 24;

type Props = {
  label: string;
  count: number;
  rowPx?: number;
  /** For rows that are wider than the list may be. */
  widthPx?: number;
  class?: string;
  /** Is brought into view when it changes. */
  selected?: number | null | undefined;
  /** On a click, and on the arrow, page, Home and End keys. */
  onSelect?: (row: number) => void;
  /** Tells which rows are on screen, for those who fetch them. */
  onRange?: (begin: number, end: number) => void;
  rowClass?: (row: number) => string;
  /** Returns the row's cells. */
  children: (row: number) => ComponentChildren;
};

export function VirtualList(props: Props) {
  const { count, rowPx = ROW_PX, widthPx = 0, selected = null, onSelect } = props;
  const id = useId();
  const viewport = useViewport(widthPx, count * rowPx);
  const { begin, end } = visibleItems(viewport.top, viewport.height, rowPx, count);
  useEffect(() => props.onRange?.(begin, end), [begin, end]);
  useLayoutEffect(() => {
    if (selected !== null && viewport.height > 0)
      viewport.reveal(viewport.left, selected * rowPx, 0, rowPx);
  }, [selected, viewport.height > 0, selected !== null && selected < count]);

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.max(end - begin - 2, 1);
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: count,
      Home: -count,
    };
    const move = moves[event.key];
    if (move === undefined || !onSelect || count === 0) return;
    event.preventDefault();
    onSelect(Math.min(Math.max((selected ?? begin - 1) + move, 0), count - 1));
  }

  const rows = Array.from({ length: end - begin }, (_, i) => begin + i);
  return (
    <Viewport
      viewport={viewport}
      class={props.class}
      role="grid"
      tabIndex={0}
      aria-label={props.label}
      aria-rowcount={count}
      aria-activedescendant={
        selected !== null && rows.includes(selected) ? `${id}-${selected}` : undefined
      }
      onKeyDown={onKeyDown}
    >
      {rows.map((row) => (
        <div
          key={row}
          id={`${id}-${row}`}
          role="row"
          class={`virtual-row ${props.rowClass?.(row) ?? ""}`}
          aria-rowindex={row + 1}
          aria-selected={onSelect && row === selected}
          style={{
            top: `${row * rowPx - viewport.top}px`,
            left: `${-viewport.left}px`,
            height: `${rowPx}px`,
            width: `${Math.max(widthPx, viewport.width)}px`,
          }}
          onClick={() => onSelect?.(row)}
        >
          {props.children(row)}
        </div>
      ))}
    </Viewport>
  );
}

type CellProps = {
  class?: string;
  title?: string | undefined;
  onClick?: (event: MouseEvent & { currentTarget: Element }) => void;
  children?: ComponentChildren;
};

export function Cell(props: CellProps) {
  return <span role="gridcell" {...props} />;
}
