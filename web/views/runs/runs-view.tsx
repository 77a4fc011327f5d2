import { counted, formatCount } from "../../engine/format.ts";
import { colourOfTraining } from "../../state/run-choice.ts";
import type { OpenTraining } from "../../state/units.ts";
import { EmptyState } from "../../widgets/controls.tsx";
import { RunFilter } from "../../widgets/run-list.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { assetsOf } from "./assets.tsx";
import { chosenTraining, listedTrainings, trainingChoice } from "./choice.ts";
import { pluginOf, TrainingDetail, tagsOf } from "./training-detail.tsx";
import { durationOf, lastStepOf, startOf } from "./wording.ts";
import "./runs.css";

/** "scalars 6 · images 1 · graph" */
function contentsOf(training: OpenTraining): string {
  const tagCounts = new Map<string, number>();
  for (const tag of tagsOf(training))
    tagCounts.set(pluginOf(tag), (tagCounts.get(pluginOf(tag)) ?? 0) + 1);
  const summaries = training.parts.map(({ summary }) => summary);
  const tracedSteps = summaries.reduce((sum, { traced_steps }) => sum + traced_steps, 0);
  const contents = [
    ...[...tagCounts].map(([plugin, count]) => `${plugin} ${formatCount(count)}`),
    summaries.some(({ has_graph }) => has_graph) && "graph",
    tracedSteps > 0 && counted(tracedSteps, "traced step"),
    assetsOf(training).length > 0 && "plugin assets",
  ];
  return contents.filter(Boolean).join(" · ") || "no summaries";
}

function TrainingCells({ training }: { training: OpenTraining }) {
  const { name, summary } = training;
  const contents = contentsOf(training);
  return (
    <>
      <Cell class="runs-name runs-run">
        <span class="swatch" style={{ background: colourOfTraining(training) }} />
        <span class="clipped at-start" title={name}>
          <bdi>{name}</bdi>
        </span>
      </Cell>
      <Cell class="runs-time muted">{startOf(training)}</Cell>
      <Cell class={`runs-count ${summary.duration === null ? "muted" : ""}`}>
        {durationOf(training)}
      </Cell>
      <Cell class="runs-count">{lastStepOf(training)}</Cell>
      <Cell class="runs-attempts">{formatCount(summary.attempts.length)}</Cell>
      <Cell class="runs-contents muted" title={contents}>
        {contents}
      </Cell>
    </>
  );
}

/** What each training holds, whether or not another view can draw it. */
export function RunsView() {
  const listed = listedTrainings.value;
  const chosen = chosenTraining.value;
  const choose = (row: number) => {
    trainingChoice.value = listed[row]?.name ?? "";
  };
  return (
    <>
      <div class="runs stack">
        <div class="toolbar">
          <RunFilter />
          <span class="muted">{counted(listed.length, "run")}</span>
        </div>
        <div class="list-head">
          <span class="runs-name">Run</span>
          <span class="runs-time">Started</span>
          <span class="runs-count">Duration</span>
          <span class="runs-count">Last step</span>
          <span class="runs-attempts">Attempts</span>
          <span class="runs-contents">Tags</span>
        </div>
        {chosen ? (
          <VirtualList
            label="Runs"
            count={listed.length}
            selected={listed.indexOf(chosen)}
            onSelect={choose}
          >
            {(i) => listed[i] && <TrainingCells training={listed[i]} />}
          </VirtualList>
        ) : (
          <EmptyState>No run's name matches.</EmptyState>
        )}
      </div>
      {chosen && <TrainingDetail training={chosen} />}
    </>
  );
}
