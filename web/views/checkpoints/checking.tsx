// What the Health and Compare panels share.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ByteProgress } from "../../engine/checkpoint-health.ts";
import { formatBytes } from "../../engine/format.ts";
import type { TensorNamer } from "../../state/tensor-names.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { EmptyState } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import "./checking.css";

export type CheckingProps = {
  checkpoint: OpenCheckpoint;
  onShowTensor: (checkpoint: OpenCheckpoint, key: string) => void;
};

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
  nameOf: TensorNamer;
  onOpen: (row: Row) => void;
};

/** A click on a name, or Enter, opens a tensor. */
export function TensorTable<Row extends { key: string }>(props: TableProps<Row>) {
  const { label, rows, columns, nameOf, onOpen } = props;
  const [chosenKey, setChosenKey] = useState<string | undefined>(undefined);
  const chosen = chosenKey === undefined ? -1 : rows.findIndex(({ key }) => key === chosenKey);
  const cellsOf = (row: Row | undefined) =>
    row && (
      <>
        <Cell class="checking-name" title={row.key}>
          <button
            type="button"
            class="clipped at-start mono"
            tabIndex={-1}
            onClick={() => onOpen(row)}
          >
            <bdi>{nameOf(row.key)}</bdi>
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
        onSelect={(i) => setChosenKey(rows[i]?.key)}
      >
        {(i) => cellsOf(rows[i])}
      </VirtualList>
    </div>
  );
}
