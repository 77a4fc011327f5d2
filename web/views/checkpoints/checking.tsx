// What the Health, Layers and Compare panels share.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ByteProgress } from "../../engine/checkpoint-health.ts";
import { formatBytes } from "../../engine/format.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { EmptyState } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import "./checking.css";

export type CheckingProps = {
  checkpoint: OpenCheckpoint;
  onShowTensor: (checkpoint: OpenCheckpoint, path: string) => void;
};

/** What tells the members of a series apart: their names without the folders that all share. */
export function shortNamesOf(series: readonly OpenCheckpoint[]): string[] {
  const paths = series.map(({ name }) => name.split("/"));
  const differs = (part: string, i: number, all: string[]) =>
    paths.some((other) => other.length !== all.length || other[i] !== part);
  return paths.map((parts) => parts.filter(differs).join("/") || parts.join("/"));
}

type WorkingProps = { label: string; progress: ByteProgress | undefined; onCancel: () => void };

export function Working({ label, progress, onCancel }: WorkingProps) {
  const share = progress && progress.bytes > 0 && { value: progress.bytesDone / progress.bytes };
  return (
    <EmptyState>
      <p role="status">{label}…</p>
      <progress class="checking-progress" aria-label={label} max={1} {...share} />
      {progress && `${formatBytes(progress.bytesDone)} of ${formatBytes(progress.bytes)}`}
      <button type="button" class="button" onClick={onCancel}>
        Cancel
      </button>
    </EmptyState>
  );
}

export type Column<Row> = {
  title: string;
  class: string;
  cell: (row: Row) => ComponentChildren;
  /** In full, where the cell may be cut. */
  hint?: (row: Row) => string;
};

type TableProps<Row> = {
  label: string;
  rows: Row[];
  /** They follow the tensor's name. */
  columns: Column<Row>[];
  onOpen: (row: Row) => void;
};

/** A click on a name, or Enter, opens a tensor. */
export function TensorTable<Row extends { key: string; path: string }>(props: TableProps<Row>) {
  const { label, rows, columns, onOpen } = props;
  const [chosenPath, setChosenPath] = useState<string | undefined>(undefined);
  const chosen = rows.findIndex(({ path }) => path === chosenPath);
  const cellsOf = (row: Row | undefined) =>
    row && (
      <>
        <Cell
          class="checking-name"
          title={row.key === row.path ? row.key : `${row.path}, stored as ${row.key}`}
        >
          <button
            type="button"
            class="clipped at-start mono"
            tabIndex={-1}
            onClick={() => onOpen(row)}
          >
            <bdi>{row.path}</bdi>
          </button>
        </Cell>
        {columns.map((column) => (
          <Cell key={column.title} class={column.class} title={column.hint?.(row)}>
            {column.cell(row)}
          </Cell>
        ))}
      </>
    );
  if (rows.length === 0) return <EmptyState>No tensor matches.</EmptyState>;
  return (
    <div
      class="checking-table stack"
      role="none"
      onKeyDown={({ key }) => key === "Enter" && rows[chosen] && onOpen(rows[chosen])}
    >
      <div class="list-head">
        <span class="checking-name">Tensor</span>
        {columns.map((column) => (
          <span key={column.title} class={column.class}>
            {column.title}
          </span>
        ))}
      </div>
      <VirtualList
        label={label}
        count={rows.length}
        selected={chosen < 0 ? null : chosen}
        onSelect={(i) => setChosenPath(rows[i]?.path)}
      >
        {(i) => cellsOf(rows[i])}
      </VirtualList>
    </div>
  );
}
