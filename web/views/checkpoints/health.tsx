import { useEffect, useMemo } from "preact/hooks";
import type { TensorFinding } from "#api";
import {
  type CheckpointHealth,
  describeHealth,
  describeScanned,
  VERDICTS,
} from "../../engine/checkpoint-health.ts";
import {
  capitalised,
  formatCount,
  formatExact,
  formatNumber,
  formatShape,
} from "../../engine/format.ts";
import { describeProblem } from "../../engine/problem.ts";
import { addressed, addressedChoice } from "../../state/address.ts";
import { cancelScans, scanOf, seriesOf, startScans } from "../../state/checkpoint-scans.ts";
import { pageState } from "../../state/loading.ts";
import { matcherOf } from "../../state/patterns.ts";
import { setter } from "../../state/setter.ts";
import { Dropdown, EmptyState, ProblemNote, SearchBox, Waiting } from "../../widgets/controls.tsx";
import { type CheckingProps, type Column, TensorTable, Working } from "./checking.tsx";
import { SeriesHealthPane, toneOfVerdict } from "./health-series.tsx";

const filter = addressed("health_filter", "");
const shown = addressedChoice("health_show", ["all", ...VERDICTS]);

const VERDICT_NAMES = {
  unreadable: "Unreadable",
  bad_checksum: "Bad checksum",
  nan: "With NaN",
  inf: "With Inf",
  unchecked: "Not checked",
  bookkeeping: "Bookkeeping with NaN or Inf",
  all_zero: "All zero",
  healthy: "Healthy",
};

const figure = (title: string, name: "min" | "max" | "mean"): Column<TensorFinding> => ({
  title,
  class: "checking-figure is-extra",
  cell: (tensor) => tensor[name] !== null && formatNumber(tensor[name], 4),
  hint: (tensor) =>
    (name !== "mean" && tensor.digits?.[name]) ||
    (tensor[name] === null ? "" : formatExact(tensor[name], "float64")),
});

const formOf = ({ dtype, shape }: TensorFinding) => `${dtype} ${formatShape(shape)}`;

const COLUMNS: Column<TensorFinding>[] = [
  {
    title: "Finding",
    class: "checking-finding",
    cell: (tensor) =>
      tensor.status !== "healthy" && (
        <span class={`flag ${toneOfVerdict(tensor.status)}`}>{describeScanned(tensor)}</span>
      ),
    hint: (tensor) => (tensor.problem ? describeProblem(tensor.problem) : describeScanned(tensor)),
  },
  { title: "Type", class: "checking-form muted is-extra", cell: formOf, hint: formOf },
  figure("Min", "min"),
  figure("Max", "max"),
  figure("Mean", "mean"),
];

function verdictOf({ isHealthy, isFaulty }: CheckpointHealth): [string, string] {
  if (isFaulty) return ["Not healthy", "is-bad"];
  return isHealthy ? ["Healthy", "is-sound"] : ["Not fully checked", "muted"];
}

function Findings({
  health,
  checkpoint,
  onShowTensor,
}: CheckingProps & { health: CheckpointHealth }) {
  const { tensors, counts } = health;
  const isData = checkpoint.summary.looks_like_data && !tensors.some(({ problem }) => problem);
  const [verdict, tone] =
    isData && !health.whyIncomplete ? ["Looks like data", "muted"] : verdictOf(health);
  const rows = useMemo(() => {
    const matches = matcherOf(filter.value);
    return tensors.filter(
      ({ key, path, status }) =>
        [status, "all"].includes(shown.value) && (matches(key) || matches(path)),
    );
  }, [tensors, filter.value, shown.value]);
  const options = VERDICTS.filter((verdict) => counts[verdict] > 0 || verdict === shown.value).map(
    (verdict) => [verdict, `${VERDICT_NAMES[verdict]} (${formatCount(counts[verdict])})`] as const,
  );
  return (
    <>
      <div class="toolbar">
        <p class="checking-verdict" role="status">
          <b class={tone}>{verdict}</b> {capitalised(describeHealth(health))}.
        </p>
        <SearchBox
          label="Filter tensors"
          takesPattern
          value={filter.value}
          onChange={setter(filter)}
          hasHotkey
        />
        <Dropdown
          label="Tensors to list"
          value={shown.value}
          options={[["all", "All tensors"], ...options]}
          onChange={setter(shown)}
        />
        <button type="button" class="button" onClick={() => startScans([checkpoint])}>
          Scan again
        </button>
      </div>
      <TensorTable
        label="Health of the tensors"
        rows={rows}
        columns={COLUMNS}
        onOpen={({ path }) => onShowTensor(checkpoint, path)}
      />
    </>
  );
}

function OwnScan(props: CheckingProps) {
  const { checkpoint } = props;
  const scan = scanOf(checkpoint);
  // While a folder is read, one checkpoint after another is the latest.
  const isLoading = pageState.value === "loading";
  useEffect(
    () => void (scan || isLoading || startScans([checkpoint])),
    [checkpoint, !scan, isLoading],
  );
  if (!scan && isLoading) return <Waiting>Reading the folder</Waiting>;
  if (scan?.state === "done") return <Findings {...props} health={scan.health} />;
  if (scan?.state === "failed" || scan?.state === "cancelled") {
    return (
      <EmptyState>
        {scan.state === "failed" ? (
          <ProblemNote problem={scan.problem} />
        ) : (
          "The scan was cancelled."
        )}
        <button type="button" class="button" onClick={() => startScans([checkpoint])}>
          Scan again
        </button>
      </EmptyState>
    );
  }
  const progress = scan?.state === "running" ? scan.progress : undefined;
  const checked = checkpoint.summary.has_checksums ? "checksums and values" : "values";
  const label = progress ? `Checking ${checked}` : "Waiting for another scan";
  return <Working label={label} progress={progress} onCancel={cancelScans} />;
}

/** Scans the checkpoint when it is first shown. */
export function Health(props: CheckingProps) {
  const { checkpoint } = props;
  return (
    <div class="checking stack">
      {seriesOf(checkpoint).length > 1 && !checkpoint.summary.looks_like_data && (
        <SeriesHealthPane {...props} />
      )}
      <OwnScan {...props} />
    </div>
  );
}
