import { useMemo } from "preact/hooks";
import type { TagSummary } from "#api";
import { formatCount } from "../../engine/format.ts";
import { setter } from "../../state/setter.ts";
import type { OpenTraining } from "../../state/units.ts";
import { Facts, ProblemNote, Segments } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { AssetList, assetsOf } from "./assets.tsx";
import { comparedTraining, paneChoice } from "./choice.ts";
import { ConfigPane } from "./config-pane.tsx";
import { stepsOf, timesOf } from "./wording.ts";

export const pluginOf = (tag: TagSummary): string => tag.plugin || "tensors";

export const tagsOf = ({ parts }: OpenTraining): TagSummary[] =>
  parts.flatMap(({ summary }) => summary.tags);

const aboutOf = ({ tag, display_name, description }: TagSummary) =>
  [display_name !== tag && display_name, description].filter(Boolean).join(": ");

function TagPane({ training }: { training: OpenTraining }) {
  const tags = tagsOf(training);
  const renderTag = (tag: TagSummary | undefined) =>
    tag && (
      <>
        <Cell class="runs-name" title={`${tag.metric} ${aboutOf(tag)}`.trim()}>
          {tag.metric} <span class="muted">{aboutOf(tag)}</span>
        </Cell>
        <Cell class="runs-plugin muted">{pluginOf(tag)}</Cell>
        <Cell class="runs-count">{formatCount(tag.points)}</Cell>
      </>
    );
  return (
    <>
      <div class="list-head">
        <span class="runs-name">Tag</span>
        <span class="runs-plugin">Kind</span>
        <span class="runs-count">Values</span>
      </div>
      <VirtualList label="Tags" count={tags.length}>
        {(row) => renderTag(tags[row])}
      </VirtualList>
    </>
  );
}

/** Paths within `folder` are given from there. */
const pathLines = (paths: string[], folder: string) =>
  paths.length > 0 &&
  paths.map((path) => (
    <div key={path} class="mono" title={path}>
      {path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path}
    </div>
  ));

function TrainingFacts({ training }: { training: OpenTraining }) {
  const { id, name, parts, summary, source, unit, paths, problems } = training;
  const assets = useMemo(() => assetsOf(training), [id, unit.plan, paths]);
  const logs = parts.flatMap(({ part }) => part.logs.flatMap((i) => source.summary.logs[i] ?? []));
  const writers = new Set(parts.flatMap((run) => run.summary.source_writer ?? []));
  const labels = parts.flatMap(({ part }) => part.label || []);
  const filesOf = (folder: string) =>
    unit.plan.files.filter(
      (path) =>
        !unit.plan.configs.includes(path) &&
        !unit.plan.logs.some((log) => log.name === path) &&
        path.slice(0, path.lastIndexOf("/") + 1) === (folder === "." ? "" : `${folder}/`),
    );
  const attempts = summary.attempts.filter(({ first_step }) => first_step !== null);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled by the keys.
    <section class="run-facts" aria-label="Facts" tabIndex={0}>
      <h2>{name}</h2>
      <Facts
        entries={{
          [attempts.length > 1 ? "Attempts" : "Attempt"]: attempts.length > 0 && (
            <ol aria-label="Attempts">
              {attempts.map((attempt, i) => (
                <li key={i}>
                  {attempts.length > 1 && `${i + 1}: `}
                  {stepsOf(attempt)} <span class="muted">· {timesOf(attempt)}</span>
                </li>
              ))}
            </ol>
          ),
          Parts: labels.join(", "),
          Writer: [...writers].join(", "),
          Logs: pathLines(
            logs.flatMap((log) => (log.is_text ? log.name : filesOf(log.name))),
            unit.plan.name,
          ),
          Configs: pathLines(unit.plan.configs, unit.plan.name),
          Assets: assets.length > 0 && <AssetList key={id} training={training} assets={assets} />,
        }}
      />
      {problems.map((problem) => (
        <ProblemNote key={problem} problem={problem} />
      ))}
    </section>
  );
}

export function TrainingDetail({ training }: { training: OpenTraining }) {
  const hasConfig = training.summary.config_version || comparedTraining.value;
  const usual = hasConfig ? "config" : "tags";
  const pane = paneChoice.value === "auto" ? usual : paneChoice.value;
  return (
    <aside class="run-detail stack" aria-label="Run details">
      <TrainingFacts training={training} />
      <div class="toolbar">
        <Segments
          label="Details"
          value={pane}
          options={[
            ["config", "Config"],
            ["tags", "Tags"],
          ]}
          onChange={setter(paneChoice)}
        />
      </div>
      {pane === "config" ? <ConfigPane training={training} /> : <TagPane training={training} />}
    </aside>
  );
}
