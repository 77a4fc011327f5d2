import { signal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { TreeRow } from "#api";
import { isFault } from "../../engine/checkpoint-health.ts";
import { counted, formatBytes, formatCount } from "../../engine/format.ts";
import { addressed } from "../../state/address.ts";
import { checkpointObject } from "../../state/checkpoint-link.ts";
import {
  cancelScans,
  healthOf,
  isUnderWay,
  scanIfSmall,
  scanOf,
  startScans,
} from "../../state/checkpoint-scans.ts";
import { pageState } from "../../state/loading.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { EmptyState, ProblemNote, SearchBox } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { VirtualList } from "../../widgets/virtual-list.tsx";
import { ObjectRow } from "./object-row.tsx";
import { type Selection, select } from "./selection.ts";

/** Rows beyond the screen, so that the arrow keys and slow scrolling never wait. */
const MARGIN_ROWS = 50;

const search = addressed("object_search", "");
const showsEmpty = addressed("empty_objects", false);

/** Whether items are open, where that was chosen. It holds for checkpoints of the same build. */
const folds = signal({ of: "", open: new Map<number, boolean>() });

function useFolds({ checkpoint: { summary }, details }: Selection) {
  const of = JSON.stringify([summary.tensors, summary.objects, search.value]);
  const open = useMemo(
    () => (folds.value.of === of ? folds.value.open : new Map<number, boolean>()),
    [of, folds.value],
  );
  const setOpen = (items: number[], isOpen: boolean) => {
    folds.value = { of, open: new Map([...open, ...items.map((item) => [item, isOpen] as const)]) };
  };
  // What was opened to show the selection stays open when that moves on.
  useEffect(
    () =>
      setOpen(
        details.ancestors.map(({ item }) => item),
        true,
      ),
    [details],
  );
  return { open, setOpen };
}

/** The tree can mark bad tensors only once the checkpoint has been scanned. */
function ScanButton({ checkpoint }: { checkpoint: OpenCheckpoint }) {
  const scan = scanOf(checkpoint);
  // While a folder is read, one checkpoint after another is the latest.
  const isLoading = pageState.value === "loading";
  useEffect(() => void (isLoading || scanIfSmall([checkpoint])), [checkpoint, isLoading]);
  if (scan?.state === "done") return null;
  if (isUnderWay(scan)) {
    const { bytesDone = 0, bytes = 0 } = scan?.state === "running" ? scan.progress : {};
    return (
      <button type="button" class="button" onClick={cancelScans}>
        Stop scanning ({Math.floor((100 * bytesDone) / Math.max(bytes, 1))}%)
      </button>
    );
  }
  return (
    <button type="button" class="button" onClick={() => startScans([checkpoint])}>
      Mark bad tensors ({formatBytes(checkpoint.summary.bytes)})
    </button>
  );
}

export function ObjectTree({ selection }: { selection: Selection }) {
  const { checkpoint, details } = selection;
  const { open, setOpen } = useFolds(selection);
  const health = healthOf(checkpoint);
  const marked = useMemo(
    () => health?.tensors.filter((one) => isFault(one) || one.status === "unchecked") ?? [],
    [health],
  );
  const [range, setRange] = useState({ begin: 0, end: 0 });
  const itemsThatAre = (isOpen: boolean) =>
    [...open.keys()].filter((item) => open.get(item) === isOpen);
  const askRows = (begin: number, end: number) =>
    checkpoint.unit.ask("tree.rows", {
      filter: { search: search.value, shows_empty: showsEmpty.value },
      opened: itemsThatAre(true),
      closed: itemsThatAre(false),
      selected: details.row.item,
      begin,
      end,
    });
  const { value: page, problem } = useQuery(
    () => askRows(Math.max(range.begin - MARGIN_ROWS, 0), range.end + MARGIN_ROWS),
    [selection, open, range, search.value, showsEmpty.value],
  );
  const rowAt = (row: number) => page?.rows[row - page.begin];
  // The address is ahead of the engine's answer while a key is held.
  const ahead = page?.rows.findIndex(({ id }) => id === checkpointObject.value) ?? -1;
  const selected = page && ahead >= 0 ? page.begin + ahead : page?.selected_row;

  async function selectRow(row: number) {
    const found = rowAt(row) ?? (await askRows(row, row + 1).catch(() => null))?.rows[0];
    if (found) select(found.id);
  }

  function toggle(row: TreeRow) {
    setOpen([row.item], !row.is_open);
    if (details.ancestors.some(({ item }) => item === row.item)) select(row.id);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rowAt(selected ?? -1);
    const isInTree = event.target instanceof Element && event.target.matches("[role=grid]");
    if (!row || !isInTree || event.altKey || event.metaKey) return;
    const parent = details.ancestors.at(-1);
    const actions: Record<string, () => unknown> = {
      ArrowRight: () =>
        row.is_open ? selectRow((selected ?? 0) + 1) : row.is_open === false && toggle(row),
      ArrowLeft: () => (row.is_open ? toggle(row) : parent && select(parent.id)),
      Enter: () =>
        row.kind === "link"
          ? details.relative && select(details.relative.id)
          : row.is_open !== null && toggle(row),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  const isSearching = search.value.trim() !== "";
  return (
    <section class="object-tree stack" aria-label="Objects" onKeyDown={onKeyDown}>
      <div class="toolbar">
        <SearchBox
          label="Search paths, names, dtypes"
          value={search.value}
          onChange={(text) => {
            search.value = text;
          }}
          hasHotkey
        />
        <span class="muted spacer" role="status">
          {page && isSearching && `${formatCount(page.tensors)} of `}
          {counted(checkpoint.summary.tensors, "tensor")}
        </span>
        <ScanButton checkpoint={checkpoint} />
        {!!page?.empty && (
          <label class="object-option" title="Also list the objects that hold no tensor">
            <input
              type="checkbox"
              checked={showsEmpty.value}
              onChange={() => {
                showsEmpty.value = !showsEmpty.value;
              }}
            />
            {formatCount(page.empty)} without values
          </label>
        )}
      </div>
      <ProblemNote problem={problem} />
      <div class="list-head">
        <span class="object-name">Object</span>
        <span class="object-form">Tensor</span>
        <span class="object-count" title="Numbers in its tensors, without optimizer slots">
          Parameters
        </span>
        <span class="object-size">Size</span>
        <span class="object-share" />
      </div>
      {page?.count === 1 && isSearching && rowAt(0)?.is_open === null ? (
        <EmptyState>Nothing matches “{search.value}”.</EmptyState>
      ) : (
        <VirtualList
          label="Object tree"
          count={page?.count ?? 0}
          selected={selected}
          onSelect={selectRow}
          onRange={(begin, end) => setRange({ begin, end })}
        >
          {(index) => {
            const row = rowAt(index);
            return (
              row && (
                <ObjectRow
                  row={row}
                  allBytes={checkpoint.summary.bytes}
                  marked={marked}
                  onToggle={() => toggle(row)}
                />
              )
            );
          }}
        </VirtualList>
      )}
    </section>
  );
}
