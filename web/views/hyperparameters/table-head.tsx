// biome-ignore-all lint/a11y/useSemanticElements: a virtual grid cannot be a <table>
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid takes the focus as a whole
import { ArrowDown, ArrowUp } from "lucide-preact";
import {
  type Column,
  flipGoal,
  goalOf,
  isGoalGuessed,
  nameColumn,
  tableColumns,
} from "./columns.ts";
import { CONDITION_HELP } from "./conditions.ts";
import { matchingRows, sortBy, sorting } from "./ranking.ts";
import { shownStateOf, showRows } from "./rows.ts";
import { conditions } from "./settings.ts";

type Group = { key: string; metric: Column | null; widthPx: number; span: number };

/** A metric's columns, or all hyperparameters. */
function groupsOf(columns: Column[]): Group[] {
  const groups: Group[] = [];
  for (const column of columns) {
    const metric = column.kind === "hparam" ? null : column;
    let group = groups.at(-1);
    if (!group || group.metric?.name !== metric?.name) {
      group = { key: column.key, metric, widthPx: 0, span: 0 };
      groups.push(group);
    }
    group.widthPx += column.widthPx;
    group.span++;
  }
  return groups;
}

const describe = (...parts: string[]) => parts.filter(Boolean).join("\n");

function MetricTitle({ column: { name, about } }: { column: Column }) {
  const goal = goalOf(name);
  const label = `${goal}: the best ${name} is its ${goal}imum. Switch to the ${goal === "min" ? "max" : "min"}imum`;
  return (
    <>
      <b class="clipped" title={describe(name, about)}>
        {name}
      </b>
      <button
        type="button"
        class="hp-chip"
        aria-label={label}
        title={label}
        onClick={() => flipGoal(name)}
      >
        {goal}
        {isGoalGuessed(name) && " (a guess)"}
      </button>
      {about !== name && (
        <span class="clipped muted spacer" title={about}>
          {about}
        </span>
      )}
    </>
  );
}

function SortButton({ column }: { column: Column }) {
  const { column: sorted, direction } = sorting.value;
  const Arrow = direction > 0 ? ArrowUp : ArrowDown;
  return (
    <button
      type="button"
      class={`hp-sort ${column.isNumeric ? "is-numeric" : ""}`}
      title={describe(`Sort by ${column.title}`, column.about)}
      onClick={() => sortBy(column)}
    >
      <span class="clipped">{column.heading}</span>
      {sorted.key === column.key && <Arrow size={12} />}
    </button>
  );
}

function sortStateOf({ key }: Column) {
  const { column, direction } = sorting.value;
  if (column.key !== key) return undefined;
  return direction > 0 ? "ascending" : "descending";
}

function ShowAllBox() {
  const rows = matchingRows.value;
  const states = new Set(rows.map(shownStateOf));
  const areAllShown = states.size === 1 && states.has(true);
  return (
    <input
      type="checkbox"
      aria-label="Show the listed runs in all views"
      title="Show the listed runs in all views"
      checked={areAllShown}
      indeterminate={states.size > 1 || states.has("mixed")}
      onChange={() => showRows(rows, !areAllShown)}
    />
  );
}

const LONG_TITLE_PX = 140;

export const HEAD_ROWS = 2;
export const HEAD_PX = 76;

export function TableHead() {
  const name = nameColumn.value;
  const columns = tableColumns.value;
  const groups = groupsOf(columns);
  const starts = new Set(groups.map((group) => group.key));
  const width = ({ widthPx }: { widthPx: number }) => ({ width: `${widthPx}px` });
  return (
    <div class="hp-head" role="rowgroup" style={{ height: `${HEAD_PX}px` }}>
      <div class="hp-groups" role="row" aria-rowindex={1}>
        <div class="hp-name" role="gridcell" />
        {groups.map((group) => (
          <div
            key={group.key}
            class="hp-start"
            role="columnheader"
            aria-colspan={group.span}
            style={width(group)}
          >
            {group.metric ? (
              <MetricTitle column={group.metric} />
            ) : (
              <b>{group.widthPx < LONG_TITLE_PX ? "Config" : "Hyperparameters"}</b>
            )}
          </div>
        ))}
      </div>
      <div class="hp-headings" role="row" aria-rowindex={2}>
        <div class="hp-name" role="columnheader" aria-sort={sortStateOf(name)}>
          <ShowAllBox />
          <SortButton column={name} />
        </div>
        {columns.map((column) => (
          <div
            key={column.key}
            class={`hp-heading ${starts.has(column.key) ? "hp-start" : ""}`}
            role="columnheader"
            aria-label={column.title}
            aria-sort={sortStateOf(column)}
            style={width(column)}
          >
            <SortButton column={column} />
            <input
              class={column.isNumeric ? "is-numeric" : ""}
              aria-label={`Filter ${column.title}`}
              title={CONDITION_HELP}
              placeholder="Filter"
              spellcheck={false}
              value={conditions.get(column.key)}
              onInput={(event) => conditions.set(column.key, event.currentTarget.value)}
            />
          </div>
        ))}
      </div>
    </div>
  );
}
