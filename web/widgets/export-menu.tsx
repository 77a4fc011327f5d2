import { signal } from "@preact/signals";
import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem } from "#api";
import { counted, formatBytes } from "../engine/format.ts";
import { inOrderOfStart } from "../engine/joining/logs.ts";
import { problemOf } from "../engine/problem.ts";
import { scalarTable, type TableFormat, type TableRun } from "../engine/scalar-table.ts";
import { loadPart } from "../sources/app-parts.ts";
import { shownRuns } from "../state/run-choice.ts";
import { purge } from "../state/settings.ts";
import { nameOfPath, type OpenRun, runs, trainings } from "../state/units.ts";
import { ProblemNote, Segments } from "./controls.tsx";
import { download } from "./download.ts";
import { Popover } from "./popover.tsx";
import "./export-menu.css";

const MEDIA_TYPES = { csv: "text/csv", parquet: "application/vnd.apache.parquet" };

// An export goes on when its menu is closed or another view is opened.
const exporting = signal<{ bytes: number; controller: AbortController } | null>(null);
const failure = signal<Problem | undefined>(undefined);

const hasScalars = (run: OpenRun) => run.summary.tags.some((tag) => tag.is_scalar);

/** In the order, and for one folder under the names, that the command line gives them. */
function* tableRuns(chosen: OpenRun[], isOneFolder: boolean, cancelled: AbortSignal) {
  const logs = new Map(
    chosen.flatMap(({ training: { source }, part }) =>
      part.logs
        .flatMap((position) => source.summary.logs[position] ?? [])
        .map((log) => [`${source.id} ${log.name}`, { log, ...source }] as const),
    ),
  );
  const ordered = [...logs.values()].sort((a, b) => inOrderOfStart(a.log, b.log));
  for (const { log, id, origin, unit } of ordered) {
    cancelled.throwIfAborted();
    // A training that was read again since the click has a new unit, with other addresses.
    const now = trainings.peek().find(({ source }) => source.id === id)?.source;
    const same = now?.summary.logs.find(({ name }) => name === log.name);
    yield {
      name: isOneFolder ? log.name_in_tables : nameOfPath(origin, log.name_in_tables),
      unit: now && same ? now.unit.at(same) : unit.at(log),
    } satisfies TableRun;
  }
}

async function save(format: TableFormat, chosen: OpenRun[]): Promise<void> {
  const controller = new AbortController();
  const [origin, ...others] = new Set(runs.value.map((run) => run.origin));
  const source = tableRuns(chosen, others.length === 0, controller.signal);
  // A browser may keep blobs on disk, where it must keep arrays in memory.
  const parts: Blob[] = [];
  failure.value = undefined;
  exporting.value = { bytes: 0, controller };
  try {
    if (format === "parquet") await loadPart(() => import("../engine/parquet-table.ts"));
    for await (const piece of scalarTable(format, source, purge.value)) {
      controller.signal.throwIfAborted();
      parts.push(new Blob([piece]));
      exporting.value = { bytes: exporting.value.bytes + piece.length, controller };
    }
    const name = others.length === 0 ? `${origin}-scalars` : "scalars";
    download(new Blob(parts, { type: MEDIA_TYPES[format] }), `${name}.${format}`);
  } catch (error) {
    if (!controller.signal.aborted) failure.value = problemOf(error);
  } finally {
    exporting.value = null;
  }
}

function ExportPanel() {
  const [scope, setScope] = useState<"all" | "shown">("all");
  const chosen = (scope === "all" ? runs : shownRuns).value.filter(hasScalars);
  const chosenTrainings = [...new Set(chosen.map(({ training }) => training))];
  const sharesLog = chosenTrainings.some(({ source }) => source.summary.trainings.length > 1);
  const running = exporting.value;
  const saveButton = (format: TableFormat, name: string) => (
    <button
      type="button"
      class="button"
      disabled={chosen.length === 0}
      aria-disabled={running !== null}
      onClick={() => running ?? save(format, chosen)}
    >
      {name}
    </button>
  );
  return (
    <>
      <div class="export-row">
        <Segments
          label="Runs to export"
          value={scope}
          options={[
            ["all", "All runs"],
            ["shown", "Shown runs"],
          ]}
          onChange={setScope}
        />
      </div>
      <p class="muted">
        Every scalar of {counted(chosenTrainings.length, "run")}, unsmoothed, as{" "}
        <code>run,tag,step,wall_time,value,superseded</code>. The last column marks what a restart
        superseded.
        {purge.value &&
          " Of that, what TensorBoard would purge is left out until superseded points count."}
        {sharesLog && " Runs that share a log are saved together, under its name."}
        {chosen.some((run) => run.isReading) && " Some runs are still being read."}
      </p>
      <div class="export-row">
        {saveButton("csv", "CSV")}
        {saveButton("parquet", "Parquet")}
        <span class="muted spacer">{running && `${formatBytes(running.bytes)} so far`}</span>
        {running && (
          <button type="button" class="link" onClick={() => running.controller.abort()}>
            Cancel
          </button>
        )}
      </div>
      <ProblemNote problem={failure.value} />
    </>
  );
}

/** A toolbar button that saves the scalars of the open runs as CSV or Parquet. */
export function ExportMenu() {
  const rest = failure.value ? "Export failed" : "Export";
  const face = (
    <>
      <Download size={14} />
      {exporting.value ? "Exporting…" : rest}
    </>
  );
  return (
    <Popover label="Export scalars" face={face}>
      <ExportPanel />
    </Popover>
  );
}
