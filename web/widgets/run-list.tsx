import { computed, signal } from "@preact/signals";
import { ChevronDown, ChevronRight, Merge, Rows3, Split } from "lucide-preact";
import { useState } from "preact/hooks";
import { formatCount } from "../engine/format.ts";
import { runFilter } from "../state/filters.ts";
import {
  colourOfTraining,
  joinPieces,
  listedRuns,
  showListedRuns,
  shownRuns,
  showOnlyRuns,
  showRuns,
} from "../state/run-choice.ts";
import { setter } from "../state/setter.ts";
import { canSplit, SPLITS, setSplit } from "../state/splits.ts";
import { mainPartsOf, type OpenRun, type OpenTraining, trainings } from "../state/units.ts";
import { EmptyState, IconButton, SearchBox } from "./controls.tsx";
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
  trainings.value.reduce((most, { name }) => Math.max(most, name.length), 0),
);

/** The ids of the trainings whose parts are listed, in every view. */
const disclosed = signal<ReadonlySet<number>>(new Set());

function disclose({ id }: OpenTraining, isOpen: boolean): void {
  const ids = new Set(disclosed.value);
  isOpen ? ids.add(id) : ids.delete(id);
  disclosed.value = ids;
}

/** A training, or with `part` one of its parts. `listed` are those that pass the filter. */
type Row = { training: OpenTraining; listed: OpenRun[]; main: OpenRun[]; part?: OpenRun };

const hasParts = ({ training }: Row) => mainPartsOf(training).length > 1;

const rows = computed(() => {
  const passing = new Set(listedRuns.value);
  return trainings.value.flatMap((training): Row[] => {
    const listed = training.parts.filter((run) => passing.has(run));
    if (listed.length === 0) return [];
    const main = mainPartsOf(training).filter((run) => passing.has(run));
    const row = { training, listed, main: main.length > 0 ? main : listed };
    const isOpen = disclosed.value.has(training.id) && hasParts(row);
    return isOpen ? [row, ...row.main.map((part) => ({ ...row, part }))] : [row];
  });
});

const shownSet = computed(() => new Set(shownRuns.value));

const isTicked = ({ main, part }: Row) =>
  (part ? [part] : main).every((run) => shownSet.value.has(run));

/** The parts that have no row come with a training's first part, and go with its last. */
function toggle(row: Row): void {
  const { listed, main, part } = row;
  const isAlone = main.every((other) => other === part || !shownSet.value.has(other));
  const followers = isAlone ? listed.filter((run) => !main.includes(run)) : [];
  showRuns(part ? [part, ...followers] : listed, !isTicked(row));
}

function splitActionsOf(training: OpenTraining) {
  const { name, whole, summary } = training;
  if (whole) return [{ icon: Merge, label: `Join ${whole.name}`, act: () => joinPieces([whole]) }];
  // Each part has a file in each attempt, and only further ones are worth splitting off.
  const hasRanks = summary.writers.length > summary.attempts.length * summary.parts.length;
  return SPLITS.filter((by) => canSplit(training, by) && (by === "attempts" || hasRanks)).map(
    (by) => ({
      icon: by === "attempts" ? Split : Rows3,
      label: `Split ${name} into its ${summary[by].length} ${by}`,
      act: () => setSplit([training], by),
    }),
  );
}

function RunRow({ row, hasGutter }: { row: Row; hasGutter: boolean }) {
  const { training, listed, part } = row;
  const isOpen = disclosed.value.has(training.id);
  const isChecked = isTicked(row);
  return (
    <Cell class={`run-choice ${part ? "is-part" : ""}`}>
      {!part && hasParts(row) ? (
        <IconButton
          icon={isOpen ? ChevronDown : ChevronRight}
          label={`Parts of ${training.name}`}
          aria-expanded={isOpen}
          tabIndex={-1}
          onClick={() => disclose(training, !isOpen)}
        />
      ) : (
        hasGutter && <span class="icon-button" />
      )}
      <label title={(part ?? training).name}>
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={part && (part.part.label ? part.name : `${part.name} (own folder)`)}
          checked={isChecked}
          indeterminate={!part && !isChecked && listed.some((run) => shownSet.value.has(run))}
          style={{ accentColor: colourOfTraining(training) }}
          onChange={() => toggle(row)}
        />
        <span class="clipped at-start">
          <bdi>{part ? part.part.label || "(own folder)" : training.name}</bdi>
        </span>
      </label>
      <button
        type="button"
        class="link"
        tabIndex={-1}
        onClick={() => showOnlyRuns(part ? [part] : listed)}
      >
        Only
      </button>
      {!part &&
        splitActionsOf(training).map(({ icon, label, act }) => (
          <IconButton key={label} icon={icon} label={label} tabIndex={-1} onClick={act} />
        ))}
    </Cell>
  );
}

/** The side bar in which runs are chosen. On a narrow screen it is folded to one line at first. */
export function RunList() {
  const listed = rows.value;
  const [focused, setFocused] = useState<number | null>(null);
  const [isUnfolded, setUnfolded] = useState(false);
  const shownCount = new Set(shownRuns.value.map(({ training }) => training)).size;
  const share = `${formatCount(shownCount)} of ${formatCount(trainings.value.length)}`;
  const hasGutter = listed.some(hasParts);

  function onKeyDown(event: KeyboardEvent) {
    const row = focused === null ? undefined : listed[focused];
    if (!row || !(event.target as Element).matches("[role=grid]")) return;
    const action = {
      " ": () => toggle(row),
      ArrowRight: () => disclose(row.training, true),
      ArrowLeft() {
        setFocused(listed.findIndex(({ training }) => training === row.training));
        disclose(row.training, false);
      },
      s: splitActionsOf(row.training)[0]?.act,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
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
          {(i) => listed[i] && <RunRow row={listed[i]} hasGutter={hasGutter} />}
        </VirtualList>
      )}
    </aside>
  );
}
