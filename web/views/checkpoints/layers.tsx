// A heat map of a series: a row for each of the model's tensors, and a column for each checkpoint.
import { useEffect, useMemo, useState } from "preact/hooks";
import { formatShare } from "../../engine/checkpoint-diff.ts";
import { describeScanned, isFault } from "../../engine/checkpoint-health.ts";
import { formatBytes, formatCount, formatNumber } from "../../engine/format.ts";
import {
  byFirstTrouble,
  describeGrowth,
  FLAG_NAMES,
  type LayerCell,
  type LayerTrend,
  layerTrends,
  NOTABLE_GROWTH,
} from "../../engine/joining/layer-trends.ts";
import { addressed, addressedChoice } from "../../state/address.ts";
import { changesAlong, changesProblem, measureChanges } from "../../state/checkpoint-changes.ts";
import {
  bytesOfCheckpoints,
  cancelScans,
  healthOf,
  isUnderWay,
  scanIfSmall,
  scanOf,
  seriesOf,
  startScans,
} from "../../state/checkpoint-scans.ts";
import { pageState } from "../../state/loading.ts";
import { matcherOf } from "../../state/patterns.ts";
import { setter } from "../../state/setter.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { Dropdown, EmptyState, ProblemNote, SearchBox, Segments } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { type CheckingProps, shortNamesOf } from "./checking.tsx";
import "./layers.css";

const figure = addressedChoice("layers_figure", ["norm", "largest", "change"]);
const order = addressedChoice("layers_sort", ["trouble", "model"]);
const filter = addressed("layers_filter", "");

const FIGURES = [
  ["norm", "Norm"],
  ["largest", "Largest value"],
  ["change", "Change"],
] as const;

/** With more columns than this, cells have no room for numbers, and only some have a heading. */
const MOST_SPELLED = 10;
/** The growth that gets the full colour. */
const FULL_GROWTH = 16;

/** `heat` runs from -1, for what shrank most, to 1. */
type Shown = { text: string; heat: number };

function shownOf(
  { tensor, largest, normGrowth, largestGrowth }: LayerCell,
  change: number | undefined,
): Shown {
  if (figure.value === "change") {
    // Powers of ten from 0.1% to 1,000% take equal steps.
    if (change === undefined) return { text: "", heat: 0 };
    return {
      text: formatShare(change),
      heat: Number.isFinite(change) ? Math.max((Math.log10(change) + 3) / 4, 0) : 0,
    };
  }
  const [value, growth] =
    figure.value === "norm" ? [tensor.norm, normGrowth] : [largest, largestGrowth];
  const text = tensor.norm === null || value === null ? "" : formatNumber(value, 3);
  return { text, heat: Math.log(growth) / Math.log(FULL_GROWTH) };
}

type CellProps = {
  cell: LayerCell | null;
  change: number | undefined;
  name: string;
  isSpelled: boolean;
  onOpen: () => void;
};

function HeatCell({ cell, change, name, isSpelled, onOpen }: CellProps) {
  if (!cell) return <Cell class="layer-cell is-absent" title={`${name}: no figures`} />;
  const { tensor } = cell;
  const { text, heat } = shownOf(cell, change);
  const fault =
    isFault(tensor) && ({ nan: "NaN", inf: "Inf" }[tensor.status as string] ?? "damaged");
  const hint = `${name}: ${fault ? describeScanned(tensor) : text || "no figure"}`;
  const tone = fault
    ? tensor.status === "inf"
      ? "has-inf"
      : "has-nan"
    : heat < 0
      ? "has-shrunk"
      : "";
  return (
    <Cell class={`layer-cell ${tone}`} title={hint}>
      <button
        type="button"
        tabIndex={-1}
        aria-label={hint}
        style={{ "--heat": Math.min(Math.abs(heat), 1) }}
        onClick={onOpen}
      >
        {isSpelled && (fault || text)}
      </button>
    </Cell>
  );
}

function Legend() {
  const isChange = figure.value === "change";
  return (
    <p class="layer-legend muted">
      {isChange ? "0.1%" : `1/${FULL_GROWTH}`}
      <span class={`layer-scale ${isChange ? "" : "is-diverging"}`} />
      {isChange ? "1,000% of the checkpoint before" : `${FULL_GROWTH} times the first checkpoint's`}
      <span class="flag is-nan">NaN</span>
      <span class="flag is-inf">Inf</span>
    </p>
  );
}

function Headline({ series, trends }: { series: OpenCheckpoint[]; trends: LayerTrend[] }) {
  const unscanned = series.filter((member) => !healthOf(member));
  const failed = unscanned.map(scanOf).find((scan) => scan?.state === "failed");
  if (unscanned.length === 0) {
    const isGrown = trends.some(({ grewAt }) => grewAt !== null);
    const otherwise = `No tensor's norm grew ${NOTABLE_GROWTH}-fold${isGrown ? " before one went bad" : ""}, leaving aside those that are still small.`;
    return (
      <p class="checking-note" role="status">
        {describeGrowth(trends, shortNamesOf(series)) ?? otherwise}
      </p>
    );
  }
  const isBusy = unscanned.some((member) => isUnderWay(scanOf(member)));
  return (
    <div class="checking-note series-headline">
      <p role="status">
        {formatCount(series.length - unscanned.length)} of {formatCount(series.length)} are scanned.
      </p>
      <button
        type="button"
        class="button"
        onClick={isBusy ? cancelScans : () => startScans(unscanned)}
      >
        {isBusy
          ? "Stop scanning"
          : `Scan the series (${formatBytes(bytesOfCheckpoints(unscanned))})`}
      </button>
      <ProblemNote problem={failed?.problem} />
    </div>
  );
}

function HeatMap({
  series,
  onShowTensor,
}: Pick<CheckingProps, "onShowTensor"> & { series: OpenCheckpoint[] }) {
  const scans = series.map(healthOf);
  // A scan's progress must not have the rows made anew.
  const scanned = scans.map((scan) => Number(scan !== undefined)).join("");
  const trends = useMemo(() => layerTrends(scans), [series, scanned]);
  const rows = useMemo(() => {
    const matches = matcherOf(filter.value);
    const listed = trends.filter(({ path }) => matches(path));
    return order.value === "trouble" ? listed.sort(byFirstTrouble) : listed;
  }, [trends, filter.value, order.value]);
  const [chosenPath, setChosenPath] = useState<string | undefined>(undefined);
  const chosen = rows.findIndex(({ path }) => path === chosenPath);

  const isLoading = pageState.value === "loading";
  useEffect(() => void (isLoading || scanIfSmall(series)), [series, isLoading]);
  const wantsChanges = figure.value === "change" && !isLoading && !scanned.includes("0");
  useEffect(() => {
    const cancelling = new AbortController();
    if (wantsChanges) void measureChanges(series, cancelling.signal);
    return () => cancelling.abort();
  }, [series, wantsChanges]);
  const changes = changesAlong(series);
  const compared = changes.filter(Boolean).length;

  const names = shortNamesOf(series);
  const columnsPerHeading = Math.ceil(series.length / MOST_SPELLED);
  const open = ({ path, cells, grewAt, badAt }: LayerTrend, at?: number) => {
    const member = series[at ?? badAt ?? grewAt ?? cells.findLastIndex(Boolean)];
    if (member) onShowTensor(member, path);
  };
  const cellsOf = (trend: LayerTrend | undefined) =>
    trend && (
      <>
        <Cell class="layer-name" title={trend.path}>
          <span class="clipped at-start mono">
            <bdi>{trend.path}</bdi>
          </span>
          {trend.flags.map((flag) => (
            <span key={flag} class={`flag ${flag === "overflows_float16" ? "is-inf" : "muted"}`}>
              {FLAG_NAMES[flag]}
            </span>
          ))}
        </Cell>
        {series.map(({ id }, i) => (
          <HeatCell
            key={id}
            cell={trend.cells[i] ?? null}
            change={changes[i]?.get(trend.path)}
            name={names[i] ?? ""}
            isSpelled={columnsPerHeading === 1}
            onOpen={() => open(trend, i)}
          />
        ))}
      </>
    );

  return (
    <div class="checking layers stack">
      <Headline series={series} trends={trends} />
      <div class="toolbar">
        <Segments label="Figure" value={figure.value} options={FIGURES} onChange={setter(figure)} />
        <Legend />
        <span class="muted spacer" role="status">
          {wantsChanges &&
            !changesProblem.value &&
            compared < series.length - 1 &&
            `Comparing ${formatCount(compared + 1)} of ${formatCount(series.length - 1)}…`}
        </span>
        <SearchBox
          label="Filter tensors"
          takesPattern
          value={filter.value}
          onChange={setter(filter)}
          hasHotkey
        />
        <Dropdown
          label="Order"
          value={order.value}
          options={[
            ["trouble", "First to grow or fail"],
            ["model", "As in the tree"],
          ]}
          onChange={setter(order)}
        />
      </div>
      {wantsChanges && <ProblemNote problem={changesProblem.value} />}
      {rows.length === 0 ? (
        <EmptyState>
          {trends.length > 0 ? "No tensor matches." : "No tensor of floats has been scanned."}
        </EmptyState>
      ) : (
        <div
          class="checking-table stack"
          role="none"
          onKeyDown={({ key }) => key === "Enter" && rows[chosen] && open(rows[chosen])}
        >
          <div class="list-head">
            <span class="layer-name">Tensor</span>
            {names.map(
              (name, i) =>
                i % columnsPerHeading === 0 && (
                  <span
                    key={series[i]?.id}
                    class={`layer-heading clipped at-start ${columnsPerHeading > 1 ? "is-of-first" : ""}`}
                    style={{ flexGrow: Math.min(columnsPerHeading, names.length - i) }}
                    title={name}
                  >
                    <bdi>{name}</bdi>
                  </span>
                ),
            )}
          </div>
          <VirtualList
            label="Layers across the series"
            count={rows.length}
            selected={chosen < 0 ? null : chosen}
            onSelect={(i) => setChosenPath(rows[i]?.path)}
          >
            {(i) => cellsOf(rows[i])}
          </VirtualList>
        </div>
      )}
    </div>
  );
}

export function Layers({ checkpoint, onShowTensor }: CheckingProps) {
  const series = seriesOf(checkpoint);
  if (series.length > 1) return <HeatMap series={series} onShowTensor={onShowTensor} />;
  return (
    <EmptyState>
      This follows each layer from one checkpoint to the next, and {checkpoint.name} is in no
      series. Drop the folder that holds all of a training's checkpoints.
    </EmptyState>
  );
}
