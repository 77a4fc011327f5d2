import { ArrowLeftRight } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import {
  CHANGES,
  type CheckpointDiff,
  describeChange,
  describeDiff,
  describeForm,
  describePrefixes,
  formatShare,
  type TensorChange,
} from "../../engine/checkpoint-diff.ts";
import { byPath } from "../../engine/checkpoint-health.ts";
import { capitalised, formatCount, formatNumber } from "../../engine/format.ts";
import { describeProblem } from "../../engine/problem.ts";
import { addressed, addressedChoice } from "../../state/address.ts";
import {
  cancelComparison,
  comparisonOf,
  startComparison,
} from "../../state/checkpoint-comparison.ts";
import {
  checkpointName,
  checkpointNamed,
  checkpointsInOrder,
} from "../../state/checkpoint-link.ts";
import { seriesOf } from "../../state/checkpoint-scans.ts";
import { matcherOf } from "../../state/patterns.ts";
import { followName } from "../../state/renames.ts";
import { setter } from "../../state/setter.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import {
  Dropdown,
  EmptyState,
  IconButton,
  ProblemNote,
  SearchBox,
} from "../../widgets/controls.tsx";
import { type CheckingProps, type Column, TensorTable, Working } from "./checking.tsx";

const baselineName = addressed("compare_with", "");
followName(baselineName);
const filter = addressed("compare_filter", "");
const shown = addressedChoice("compare_show", ["differing", "all", ...CHANGES]);
const order = addressedChoice("compare_sort", ["relative", "largest", "name"]);

const ORDERS = {
  relative: () => 0, // As they come.
  largest: (a: TensorChange, b: TensorChange) => (b.max_abs_diff ?? -1) - (a.max_abs_diff ?? -1),
  name: byPath,
};

/** Powers of ten from 0.001% to 100% take equal lengths. */
const barOf = (share: number) => Math.min(Math.max(1 + Math.log10(share) / 5, 0.02), 1);

const isAlarming = ({ problem, became_non_finite }: TensorChange) => problem || became_non_finite;

const COLUMNS: Column<TensorChange>[] = [
  {
    title: "Change",
    class: "checking-change",
    cell: (change) => (
      <>
        <span class={`flag ${["same", "changed"].includes(change.status) ? "muted" : ""}`}>
          {change.status === "renamed" ? "likely renamed" : change.status}
        </span>{" "}
        <span class={isAlarming(change) ? "is-bad" : "muted"}>{describeChange(change)}</span>
      </>
    ),
    hint: (change) => (change.problem ? describeProblem(change.problem) : describeChange(change)),
  },
  { title: "Type", class: "checking-form muted is-extra", cell: describeForm, hint: describeForm },
  {
    title: "Relative change",
    class: "checking-share",
    cell: ({ relative_change: share }) => (
      <>
        {formatShare(share)}
        <i>{!!share && <i style={{ width: `${100 * barOf(share)}%` }} />}</i>
      </>
    ),
    hint: () => "The norm of the difference over the norm of the earlier values",
  },
  {
    title: "Largest diff.",
    class: "checking-figure is-extra",
    cell: ({ max_abs_diff }) => max_abs_diff !== null && formatNumber(max_abs_diff, 4),
    hint: ({ changed_elements: changed, after }) =>
      changed === null
        ? ""
        : `${formatCount(changed)} of ${formatCount(after?.elements ?? 0)} elements differ`,
  },
];

type Sides = { before: OpenCheckpoint; after: OpenCheckpoint } & Pick<
  CheckingProps,
  "onShowTensor"
>;

function Changes({ diff, before, after, onShowTensor }: Sides & { diff: CheckpointDiff }) {
  const { tensors, counts } = diff;
  const rows = useMemo(() => {
    const matches = matcherOf(filter.value);
    const isShown = ({ status }: TensorChange) =>
      shown.value === "differing" ? status !== "same" : [status, "all"].includes(shown.value);
    return tensors
      .filter(
        (change) =>
          isShown(change) &&
          (matches(change.key) ||
            matches(change.path) ||
            matches(change.before?.path ?? change.path)),
      )
      .sort(ORDERS[order.value]);
  }, [tensors, filter.value, shown.value, order.value]);
  const kinds = CHANGES.filter((change) => counts[change] > 0 || change === shown.value).map(
    (change) => [change, `${capitalised(change)} (${formatCount(counts[change])})`] as const,
  );
  return (
    <>
      <div class="toolbar">
        <p class="checking-verdict" role="status">
          {capitalised(describeDiff(diff))}.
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
          options={[["differing", "All that differ"], ["all", "All tensors"], ...kinds]}
          onChange={setter(shown)}
        />
        <Dropdown
          label="Order"
          value={order.value}
          options={[
            ["relative", "By relative change"],
            ["largest", "By largest difference"],
            ["name", "By name"],
          ]}
          onChange={setter(order)}
        />
      </div>
      {describePrefixes(diff).map((sentence) => (
        <p key={sentence} class="checking-note">
          {sentence}
        </p>
      ))}
      {counts.same === tensors.length && shown.value === "differing" ? (
        <EmptyState>The two checkpoints hold the same tensors with the same values.</EmptyState>
      ) : (
        <TensorTable
          label="Changes of the tensors"
          rows={rows}
          columns={COLUMNS}
          onOpen={(change) => onShowTensor(change.after ? after : before, change.path)}
        />
      )}
    </>
  );
}

function Outcome(sides: Sides) {
  const { before, after } = sides;
  const comparison = comparisonOf(before, after);
  const start = () => void startComparison(before, after);
  useEffect(() => void (comparison || start()), [before, after, !comparison]);
  if (comparison?.state === "done") return <Changes {...sides} diff={comparison.diff} />;
  if (!comparison || comparison.state === "running") {
    return (
      <Working label="Comparing" progress={comparison?.progress} onCancel={cancelComparison} />
    );
  }
  return (
    <EmptyState>
      {comparison.state === "failed" ? (
        <ProblemNote problem={comparison.problem} />
      ) : (
        "The comparison was cancelled."
      )}
      <button type="button" class="button" onClick={start}>
        Compare again
      </button>
    </EmptyState>
  );
}

/** What changed from a baseline, which at first is the checkpoint before this one. */
export function Compare({ checkpoint, onShowTensor }: CheckingProps) {
  const others = checkpointsInOrder.value.filter(({ id }) => id !== checkpoint.id);
  const series = seriesOf(checkpoint);
  const place = series.findIndex(({ id }) => id === checkpoint.id);
  const wanted = checkpointNamed(baselineName.value);
  const named = others.find((other) => other === wanted);
  const baseline = named ?? series[place - 1] ?? series[place + 1] ?? others[0];
  if (!baseline) {
    return (
      <EmptyState>Drop a second checkpoint on the page to compare this one with it.</EmptyState>
    );
  }
  const swap = () => {
    baselineName.value = checkpoint.name;
    checkpointName.value = baseline.name;
  };
  return (
    <div class="checking stack">
      <div class="toolbar checking-sides">
        From
        <Dropdown
          label="Checkpoint to compare with"
          value={baseline.name}
          options={others.map(({ name }) => [name, name])}
          onChange={setter(baselineName)}
        />
        to <b class="clipped">{checkpoint.name}</b>
        <IconButton icon={ArrowLeftRight} label="Swap the two" onClick={swap} />
      </div>
      <Outcome before={baseline} after={checkpoint} onShowTensor={onShowTensor} />
    </div>
  );
}
