import { batch, useSignalEffect } from "@preact/signals";
import { counted, formatCount } from "../../engine/format.ts";
import { runFilter } from "../../state/filters.ts";
import { hparamProblems } from "../../state/hparams.ts";
import { EmptyState, ProblemNote, SearchBox, Segments } from "../../widgets/controls.tsx";
import { ExportMenu } from "../../widgets/export-menu.tsx";
import { BestSetting } from "./best-setting.tsx";
import { differingColumns, hparamColumns, isDifferingOnly } from "./columns.ts";
import { ParallelPlot } from "./parallel-plot.tsx";
import { Picker } from "./picker.tsx";
import { PlotBar, setterOf } from "./plot-bar.tsx";
import { leadColumn, matchingRows, selectedId, winners } from "./ranking.ts";
import {
  allRows,
  availableMetrics,
  chosenMetrics,
  metricStats,
  requestFigures,
  showOnlyRows,
} from "./rows.ts";
import { ScatterPlot } from "./scatter-plot.tsx";
import { conditions, differingChoice, metricChoice, plot } from "./settings.ts";
import { TrialTable } from "./trial-table.tsx";
import "./hyperparameters.css";

function clearFilters(): void {
  batch(() => {
    conditions.clear();
    runFilter.value = "";
  });
}

function Toolbar() {
  const constants = hparamColumns.value.length - differingColumns.value.length;
  return (
    <div class="toolbar">
      <Segments
        label="Layout"
        value={plot.value}
        options={[
          ["none", "Table"],
          ["parallel", "Parallel coordinates"],
          ["scatter", "Scatter plot"],
        ]}
        onChange={setterOf(plot)}
      />
      <SearchBox
        label="Filter runs"
        takesPattern
        value={runFilter.value}
        onChange={setterOf(runFilter)}
        hasHotkey
      />
      <Picker
        label="Metrics"
        options={availableMetrics.value.map((name) => [name, name])}
        chosen={chosenMetrics.value}
        onChange={setterOf(metricChoice)}
      />
      {hparamColumns.value.length > 0 && (
        <label
          class="hp-switch"
          title={`Hide ${counted(constants, "hyperparameter")} with one value in all listed runs`}
        >
          <input
            type="checkbox"
            checked={isDifferingOnly.value}
            onChange={(event) => setterOf(differingChoice)(event.currentTarget.checked)}
          />
          Differing only
          {isDifferingOnly.value && (
            <span class="muted">
              {formatCount(differingColumns.value.length)} of{" "}
              {formatCount(hparamColumns.value.length)}
            </span>
          )}
        </label>
      )}
      <span class="spacer" />
      <ExportMenu />
    </div>
  );
}

/** Names the best run, and says how many the filters leave. */
function Verdict() {
  const lead = leadColumn.value;
  const winner = lead && winners.value.get(lead);
  const [matching, total] = [matchingRows.value, allRows.value.length];
  const ties = matching.filter((row) => lead?.cellOf(row)?.number === winner?.value).length - 1;
  const lacking = matching.filter((row) => lead && !row.metrics.has(lead.name)).length;
  return (
    <div class="hp-verdict">
      {lead && winner && (
        <p class="clipped">
          <span class="muted">Best by {lead.kind === "last" ? lead.title : lead.name}: </span>
          <button type="button" class="link" onClick={() => setterOf(selectedId)(winner.row.id)}>
            {winner.row.name}
          </button>{" "}
          <b>{lead.cellOf(winner.row)?.label}</b>
          {ties > 0 && <span class="muted">, tied with {counted(ties, "other")}</span>}
          {lacking > 0 && <span class="muted">; not logged by {counted(lacking, "run")}</span>}
        </p>
      )}
      {lead && <BestSetting lead={lead} />}
      <span class="spacer" />
      {matching.length < total && (
        <>
          {matching.length > 0 && (
            <button type="button" class="link" onClick={() => showOnlyRows(matching)}>
              Show only these in all views
            </button>
          )}
          <button type="button" class="link" onClick={clearFilters}>
            Clear filters
          </button>
        </>
      )}
      <span class="muted" role="status">
        {matching.length < total && `${formatCount(matching.length)} of `}
        {counted(total, "run")}
      </span>
    </div>
  );
}

function FirstProblem() {
  const failures = [...metricStats.answers.value.values()].flatMap(({ problem }) => problem ?? []);
  const all = [...hparamProblems.value, ...failures];
  return <ProblemNote problem={all[0] && { ...all[0], count: all.length }} />;
}

function NoRows() {
  if (matchingRows.value.length > 0) return null;
  return (
    <EmptyState>
      {allRows.value.length > 0
        ? "No run passes the filters."
        : "No run has logged hyperparameters or scalars yet."}
    </EmptyState>
  );
}

/** Which run is best: a table of runs, and above it a plot of the same rows if one is chosen. */
export function HyperparametersView() {
  useSignalEffect(requestFigures);
  return (
    <div class="hp-view stack">
      <Toolbar />
      <FirstProblem />
      {plot.value !== "none" && <PlotBar />}
      {plot.value === "parallel" && <ParallelPlot />}
      {plot.value === "scatter" && <ScatterPlot />}
      <Verdict />
      <div class="hp-rows stack">
        <TrialTable />
        <NoRows />
      </div>
    </div>
  );
}
