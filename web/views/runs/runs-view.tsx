import { useMemo, useState } from "preact/hooks";
import type { TagSummary } from "#api";
import { counted, formatCount, formatTime } from "../../engine/format.ts";
import { listedRuns } from "../../state/run-choice.ts";
import type { OpenRun } from "../../state/units.ts";
import { EmptyState, Facts, ProblemNote } from "../../widgets/controls.tsx";
import { RunFilter } from "../../widgets/run-list.tsx";
import { RunName } from "../../widgets/steps/run-tiles.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { AssetList, assetsOf } from "./assets.tsx";
import "./runs.css";

const pluginOf = (tag: TagSummary) => tag.plugin || "tensors";

const aboutOf = ({ tag, display_name, description }: TagSummary) =>
  [display_name !== tag && display_name, description].filter(Boolean).join(": ");

/** "scalars 6 · images 1 · graph" */
function contentsOf(run: OpenRun): string {
  const { summary } = run;
  const tagCounts = new Map<string, number>();
  for (const tag of summary.tags)
    tagCounts.set(pluginOf(tag), (tagCounts.get(pluginOf(tag)) ?? 0) + 1);
  const parts = [
    ...[...tagCounts].map(([plugin, count]) => `${plugin} ${formatCount(count)}`),
    summary.has_graph && "graph",
    summary.traced_steps > 0 && counted(summary.traced_steps, "traced step"),
    assetsOf(run).length > 0 && "plugin assets",
  ];
  return parts.filter(Boolean).join(" · ") || "no summaries";
}

function RunCells({ run }: { run: OpenRun }) {
  const { start_time, tags } = run.summary;
  return (
    <>
      <Cell class="runs-name runs-run">
        <RunName run={run} />
      </Cell>
      <Cell class="runs-time muted">
        {start_time === null ? "no events" : formatTime(start_time)}
      </Cell>
      <Cell class="runs-count">{formatCount(tags.reduce((sum, tag) => sum + tag.points, 0))}</Cell>
      <Cell class="runs-contents muted">{contentsOf(run)}</Cell>
    </>
  );
}

function RunDetail({ run }: { run: OpenRun }) {
  const { tags, source_writer } = run.summary;
  const { files } = run.unit.plan;
  const assets = useMemo(() => assetsOf(run), [run.unit, run.paths]);
  const lines = (texts: string[]) =>
    texts.length > 0 &&
    texts.map((text) => (
      <div key={text} class="mono">
        {text}
      </div>
    ));
  const renderTag = (tag: TagSummary | undefined) =>
    tag && (
      <>
        <Cell class="runs-name" title={`${tag.tag} ${aboutOf(tag)}`.trim()}>
          {tag.tag} <span class="muted">{aboutOf(tag)}</span>
        </Cell>
        <Cell class="runs-plugin muted">{pluginOf(tag)}</Cell>
        <Cell class="runs-count">{formatCount(tag.points)}</Cell>
      </>
    );
  return (
    <aside class="run-detail stack" aria-label="Run details">
      <div class="run-facts">
        <h2>{run.name}</h2>
        <Facts
          entries={{
            Writer: source_writer,
            Files: lines(files),
            Assets: assets.length > 0 && <AssetList key={run.id} run={run} assets={assets} />,
          }}
        />
        {run.problems.map((problem) => (
          <ProblemNote key={problem} problem={problem} />
        ))}
      </div>
      <div class="list-head">
        <span class="runs-name">Tag</span>
        <span class="runs-plugin">Kind</span>
        <span class="runs-count">Values</span>
      </div>
      <VirtualList label="Tags" count={tags.length}>
        {(row) => renderTag(tags[row])}
      </VirtualList>
    </aside>
  );
}

/** What each run holds, whether or not another view can draw it. */
export function RunsView() {
  const listed = listedRuns.value;
  const [chosenId, setChosenId] = useState<number | undefined>(undefined);
  const row = Math.max(
    listed.findIndex((run) => run.id === chosenId),
    0,
  );
  const chosen = listed[row];
  return (
    <>
      <div class="runs stack">
        <div class="toolbar">
          <RunFilter />
          <span class="muted">{counted(listed.length, "run")}</span>
        </div>
        <div class="list-head">
          <span class="runs-name">Run</span>
          <span class="runs-time">First event</span>
          <span class="runs-count">Values</span>
          <span class="runs-contents">Tags</span>
        </div>
        {chosen ? (
          <VirtualList
            label="Runs"
            count={listed.length}
            selected={row}
            onSelect={(i) => setChosenId(listed[i]?.id)}
          >
            {(i) => listed[i] && <RunCells run={listed[i]} />}
          </VirtualList>
        ) : (
          <EmptyState>No run's name matches.</EmptyState>
        )}
      </div>
      {chosen && <RunDetail run={chosen} />}
    </>
  );
}
