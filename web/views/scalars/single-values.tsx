// The tags that no shown run logged more than once, such as final results.
import { ChartLine } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { counted, formatExact, formatNumber } from "../../engine/format.ts";
import { expanded } from "../../state/scalars-link.ts";
import { setter } from "../../state/setter.ts";
import type { Tag } from "../../state/tag-groups.ts";
import { LineSample } from "../../widgets/chart/line-style.tsx";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { toneOf } from "../../widgets/tone.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen } from "../../widgets/use-size.ts";
import { chartOfTag } from "./charts.ts";
import { type Entry, fetchEntries } from "./entries.ts";
import { planOf, versionOf } from "./scene.ts";
import { TITLES } from "./sections.ts";
import { axisOf } from "./settings.ts";

const TAGS_AT_A_TIME = 40;

type Metric = { tag: string; byLabel: Map<string, Entry>; digits: number };

function Value({ entry, digits }: { entry: Entry | undefined; digits: number }) {
  const value = entry?.stats.last ?? null;
  if (!entry || value === null) return <td class="muted">–</td>;
  return (
    <td class={toneOf(value)} title={`${formatExact(value, "")} (${entry.line.noteAt?.(0)})`}>
      {formatNumber(value, digits)}
    </td>
  );
}

function RunHead({ entry: { line, title }, scope }: { entry: Entry; scope: "row" | "col" }) {
  return (
    <th scope={scope} title={title}>
      <LineSample colour={line.colour} dash={line.dash} /> {line.label}
    </th>
  );
}

function TagHead({ tag, scope }: { tag: string; scope: "row" | "col" }) {
  return (
    <th scope={scope}>
      {tag}
      <IconButton
        icon={ChartLine}
        label={`Draw ${tag}`}
        onClick={() => setter(expanded)(`tag:${tag}`)}
      />
    </th>
  );
}

/** Whichever there are more of, runs or tags, are the rows. */
function Table({ metrics }: { metrics: Metric[] }) {
  const runs = [...new Map(metrics.flatMap(({ byLabel }) => [...byLabel]))];
  const runHeads = (scope: "row" | "col") =>
    runs.map(([label, entry]) => <RunHead key={label} entry={entry} scope={scope} />);
  const tagHeads = (scope: "row" | "col") =>
    metrics.map(({ tag }) => <TagHead key={tag} tag={tag} scope={scope} />);
  const cell = ({ tag, byLabel, digits }: Metric, label: string) => (
    <Value key={`${tag} ${label}`} entry={byLabel.get(label)} digits={digits} />
  );
  const isByRun = runs.length > metrics.length;
  const rows = isByRun
    ? runs.map(([label]) => metrics.map((metric) => cell(metric, label)))
    : metrics.map((metric) => runs.map(([label]) => cell(metric, label)));
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">{isByRun ? "Run" : "Tag"}</th>
          {(isByRun ? tagHeads : runHeads)("col")}
        </tr>
      </thead>
      <tbody>
        {(isByRun ? runHeads : tagHeads)("row").map((head, i) => (
          <tr key={i}>
            {head}
            {rows[i]}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function SingleValues({ tags }: { tags: Tag[] }) {
  const section = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(section);
  const [limit, setLimit] = useState(TAGS_AT_A_TIME);
  const plans = isOnScreen ? tags.slice(0, limit).map((tag) => planOf(chartOfTag(tag))) : [];
  const { value: metrics, problem } = useQuery(() => {
    const asked = plans.map(async ({ chart, lines, settings }): Promise<Metric> => {
      const plain = { axis: axisOf("step"), smoothing: 0, isLogX: false, range: null, pixels: 1 };
      const entries = await fetchEntries(lines, { ...settings, ...plain });
      const byLabel = new Map(entries.map((entry) => [entry.line.label, entry]));
      return { tag: chart.title.tag, byLabel, digits: 6 };
    });
    return isOnScreen ? Promise.all(asked) : undefined;
  }, [plans.map(versionOf).join()]);
  return (
    <section ref={section} class="card single-values" aria-label={TITLES.singles}>
      <header class="card-header">
        <h3>{TITLES.singles}</h3>
      </header>
      <ProblemNote problem={problem} />
      <div class="single-values-table">{metrics && <Table metrics={metrics} />}</div>
      {tags.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(limit + TAGS_AT_A_TIME)}>
          Show more ({counted(tags.length - limit, "tag")} left)
        </button>
      )}
    </section>
  );
}
