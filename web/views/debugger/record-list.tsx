import { useEffect, useMemo, useState } from "preact/hooks";
import type { RecordList as ListName, ListRow } from "#api";
import { formatCall, formatCount, formatPlace } from "../../engine/format.ts";
import { EmptyState, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { HealthStrip } from "./health-strip.tsx";
import { HealthFlag, isAlert } from "./labels.tsx";
import { type DumpProps, keyOf, NO_CONDITIONS, sessionOf } from "./session.ts";
import "./record-list.css";

/** Rows are fetched in whole pages, with one to spare either side. */
const PAGE_ROWS = 32;

const WHY_EMPTY = {
  traces: "No op ran inside a tf.function or a session, so there are no traces.",
  executions: "Nothing ran eagerly, so there are no executions.",
};

function RowCells({ row: { digest, call, starts_call } }: { row: ListRow }) {
  const { value, op_type, op_name, health, place } = digest;
  const showsCall = call && (starts_call || value.list === "executions");
  return (
    <>
      <Cell class="record-index muted">{formatCount(value.index)}</Cell>
      <Cell class="record-op" title={`${op_type} ${op_name}`}>
        {op_type || "unknown op"} <span class="mono muted">{op_name}</span>
      </Cell>
      <Cell class="record-call">
        {showsCall && (
          <span class="flag" title={formatCall(call)}>
            call {formatCount(call.number)}
          </span>
        )}
      </Cell>
      <Cell class="record-health">
        {isAlert(health) ? (
          <HealthFlag health={health} />
        ) : (
          <span class="muted">{health.condition === "healthy" ? "finite" : "–"}</span>
        )}
      </Cell>
      <Cell class="record-size muted">{health.size !== null && formatCount(health.size)}</Cell>
      <Cell class="record-place muted" title={place?.file_path}>
        {formatPlace(place)}
      </Cell>
    </>
  );
}

/** The traces or the executions that pass the filter. Key it by the list. */
export function RecordList({ dump, list }: DumpProps & { list: ListName }) {
  const { unit, summary } = dump;
  const session = sessionOf(dump);
  const conditions = session.conditions.value;
  const selected = session.selected.value;
  const filter = useMemo(() => ({ ...conditions, list }), [conditions, list]);

  const [shown, setShown] = useState({ begin: 0, end: 0 });
  const begin = Math.max(Math.floor(shown.begin / PAGE_ROWS) - 1, 0) * PAGE_ROWS;
  const end = (Math.ceil(shown.end / PAGE_ROWS) + 2) * PAGE_ROWS;
  const { value: page, problem } = useQuery(
    () => unit.ask("list.page", { filter, begin, end, with_calls: !dump.isReading }),
    [summary, filter, begin, end],
  );
  const rowAt = (row: number) => page?.rows[row - page.begin];

  // The cursor moves at once; the selection follows when its row is known, and the other way round.
  const [cursor, setCursor] = useState<{ row: number | null; leads: boolean }>({
    row: null,
    leads: false,
  });
  const underCursor = cursor.row === null ? undefined : rowAt(cursor.row)?.digest.value;
  useEffect(() => {
    if (!cursor.leads || !underCursor) return;
    session.select(underCursor);
    setCursor((latest) => (latest === cursor ? { ...cursor, leads: false } : latest));
  }, [cursor, underCursor]);
  const { value: located } = useQuery(
    async () => ({
      key: selected && keyOf(selected),
      row:
        selected?.list === list
          ? await unit.ask("list.locate", { filter, record: selected.index })
          : null,
    }),
    [filter, selected && keyOf(selected)],
  );
  useEffect(() => {
    if (!located || located.key !== (selected && keyOf(selected))) return;
    setCursor((latest) => (latest.leads ? latest : { row: located.row, leads: false }));
  }, [located]);

  if (summary[list] === 0)
    return <EmptyState>{dump.isReading ? "Reading…" : WHY_EMPTY[list]}</EmptyState>;
  if (!page)
    return (
      <EmptyState>
        <ProblemNote problem={problem} />
      </EmptyState>
    );
  if (page.total === 0) {
    return (
      <EmptyState>
        None of the {formatCount(summary[list])} {list} passes the filter.
        <button type="button" class="button" onClick={() => session.narrow(NO_CONDITIONS)}>
          Clear the filter
        </button>
      </EmptyState>
    );
  }
  const moveTo = (row: number) => setCursor({ row, leads: true });
  return (
    <div class="record-list stack spacer" style={{ "--digits": formatCount(summary[list]).length }}>
      <HealthStrip dump={dump} filter={filter} total={page.total} shown={shown} onPick={moveTo} />
      <div class="list-head">
        <span class="record-index">#</span>
        <span class="record-op">
          Op
          {page.total < summary[list] &&
            ` (${formatCount(page.total)} of ${formatCount(summary[list])})`}
        </span>
        <span class="record-call" />
        <span class="record-health">Health</span>
        <span class="record-size">Size</span>
        <span class="record-place">Source</span>
      </div>
      <VirtualList
        label={list === "traces" ? "Traces" : "Executions"}
        count={page.total}
        selected={cursor.row}
        onSelect={moveTo}
        onRange={(first, last) => setShown({ begin: first, end: last })}
        rowClass={(row) => (rowAt(row)?.starts_call ? "starts-call" : "")}
      >
        {(index) => {
          const row = rowAt(index);
          return row ? <RowCells row={row} /> : <Cell class="muted">…</Cell>;
        }}
      </VirtualList>
    </div>
  );
}
