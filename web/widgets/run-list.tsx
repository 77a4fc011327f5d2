import { computed } from "@preact/signals";
import { ChevronDown, ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import { formatCount } from "../engine/format.ts";
import { runFilter } from "../state/filters.ts";
import {
  colourOf,
  listedRuns,
  showListedRuns,
  shownRuns,
  showOnlyRuns,
  showRuns,
} from "../state/run-choice.ts";
import { setter } from "../state/setter.ts";
import { runs } from "../state/units.ts";
import { EmptyState, SearchBox } from "./controls.tsx";
import { Cell, VirtualList } from "./virtual-list.tsx";
import "./run-list.css";

export function RunFilter() {
  return (
    <SearchBox
      label="Filter runs"
      takesPattern
      value={runFilter.value}
      onChange={setter(runFilter)}
    />
  );
}

const longestName = computed(() =>
  runs.value.reduce((most, run) => Math.max(most, run.name.length), 0),
);

/** The side bar in which runs are chosen. On a narrow screen it is folded to one line at first. */
export function RunList() {
  const listed = listedRuns.value;
  const shown = new Set(shownRuns.value);
  const [focused, setFocused] = useState<number | null>(null);
  const [isUnfolded, setUnfolded] = useState(false);
  const share = `${formatCount(shown.size)} of ${formatCount(runs.value.length)}`;

  function onKeyDown(event: KeyboardEvent) {
    const run = focused === null ? undefined : listed[focused];
    if (event.key !== " " || !run || !(event.target as Element).matches("[role=grid]")) return;
    event.preventDefault();
    showRuns([run], !shown.has(run));
  }

  function renderRun(row: number) {
    const run = listed[row];
    if (!run) return null;
    const showOnly = () => showOnlyRuns([run]);
    return (
      <Cell class="run-choice">
        <label title={run.name}>
          <input
            type="checkbox"
            tabIndex={-1}
            checked={shown.has(run)}
            style={{ accentColor: colourOf(run) }}
            onChange={() => showRuns([run], !shown.has(run))}
          />
          <span class="clipped at-start">
            <bdi>{run.name}</bdi>
          </span>
        </label>
        <button type="button" class="link" tabIndex={-1} onClick={showOnly}>
          Only
        </button>
      </Cell>
    );
  }

  return (
    <aside
      class={`run-list stack ${isUnfolded ? "" : "is-folded"}`}
      style={{ "--characters": longestName.value }}
      aria-label="Runs"
      onKeyDown={onKeyDown}
    >
      <button
        type="button"
        class="run-list-fold"
        aria-expanded={isUnfolded}
        onClick={() => setUnfolded(!isUnfolded)}
      >
        {isUnfolded ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
        <b>Runs</b> <span class="muted">{share}</span>
      </button>
      <div class="toolbar">
        <RunFilter />
      </div>
      <div class="run-list-summary">
        <span class="muted">{`${share} shown`}</span>
        <span class="spacer" />
        <button type="button" class="link" onClick={() => showListedRuns(true)}>
          All
        </button>
        <button type="button" class="link" onClick={() => showListedRuns(false)}>
          None
        </button>
      </div>
      {listed.length === 0 ? (
        <EmptyState>No run's name matches.</EmptyState>
      ) : (
        <VirtualList label="Runs" count={listed.length} selected={focused} onSelect={setFocused}>
          {renderRun}
        </VirtualList>
      )}
    </aside>
  );
}
