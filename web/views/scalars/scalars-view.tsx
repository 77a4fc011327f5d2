import { computed, signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { counted, formatCount } from "../../engine/format.ts";
import { matcherOf, shownRuns } from "../../state/run-choice.ts";
import { EmptyState, SearchBox } from "../../widgets/controls.tsx";
import { RunList } from "../../widgets/run-list.tsx";
import { groupTags, type TagGroup } from "./groups.ts";
import { ScalarCard } from "./scalar-card.tsx";
import "./scalars.css";

const CARDS_AT_A_TIME = 60;

const tagFilter = signal("");
const isLog = signal(false);
const groups = computed(() => groupTags(shownRuns.value, matcherOf(tagFilter.value)));

function Group({ group, isAlone }: { group: TagGroup; isAlone: boolean }) {
  const [limit, setLimit] = useState(CARDS_AT_A_TIME);
  const hidden = group.charts.length - limit;
  return (
    <details class="tag-group" open>
      <summary>
        <b>{group.prefix || (isAlone ? "All tags" : "Other tags")}</b>
        <span class="muted">{formatCount(group.charts.length)}</span>
      </summary>
      <div class="tag-cards">
        {group.charts.slice(0, limit).map((chart) => (
          <ScalarCard key={chart.tag} chart={chart} isLog={isLog.value} />
        ))}
      </div>
      {hidden > 0 && (
        <button type="button" class="button" onClick={() => setLimit(limit + CARDS_AT_A_TIME)}>
          Show more ({counted(hidden, "chart")} left)
        </button>
      )}
    </details>
  );
}

function whyNoCharts(): string {
  if (shownRuns.value.length === 0) return "No run is shown. Tick one in the list of runs.";
  return tagFilter.value
    ? "No tag of the shown runs matches the filter."
    : "The shown runs have no scalars.";
}

export function ScalarsView() {
  const setFilter = (text: string) => {
    tagFilter.value = text;
  };
  const toggleLog = () => {
    isLog.value = !isLog.value;
  };
  return (
    <>
      <RunList />
      <div class="scalars stack">
        <div class="toolbar">
          <SearchBox label="Filter tags" value={tagFilter.value} onChange={setFilter} hasHotkey />
          <button type="button" class="button" aria-pressed={isLog.value} onClick={toggleLog}>
            Log scale
          </button>
          <span class="spacer" />
          <span class="muted chart-key">
            <span>Drag to zoom, double-click to reset</span>
            <span>
              <b class="is-nan">✕</b> NaN
            </span>
            <span>
              <b class="is-inf">▲▼</b> ±Inf
            </span>
            <span>
              <b>┊</b> restart
            </span>
          </span>
        </div>
        <div class="tag-groups">
          {groups.value.map((group) => (
            <Group key={group.prefix} group={group} isAlone={groups.value.length === 1} />
          ))}
          {groups.value.length === 0 && <EmptyState>{whyNoCharts()}</EmptyState>}
        </div>
      </div>
    </>
  );
}
