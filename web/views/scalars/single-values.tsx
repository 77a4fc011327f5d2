// The tags that no shown run logged more than once, such as final results.
import { ChartLine } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { counted, digitsApart, formatExact, formatNumber } from "../../engine/format.ts";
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

type Metric = { tag: string; byLine: Map<string, Entry>; digits: number };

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
  const runs = [...new Map(metrics.flatMap(({ byLine }) => [...byLine]))];
  const runHeads = (scope: "row" | "col") =>
    runs.map(([id, entry]) => <RunHead key={id} entry={entry} scope={scope} />);
  const tagHeads = (scope: "row" | "col") =>
    metrics.map(({ tag }) => <TagHead key={tag} tag={tag} scope={scope} />);
  const cell = ({ tag, byLine, digits }: Metric, id: string) => (
    <Value key={`${tag} ${id}`} entry={byLine.get(id)} digits={digits} />
  );
  const isByRun = runs.length > metrics.length;
  const rows = isByRun
    ? runs.map(([id]) => metrics.map((metric) => cell(metric, id)))
    : metrics.map((metric) => runs.map(([id]) => cell(metric, id)));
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
      // The user may have given two runs one name.
      const ownerOf = ({ sources: [first] }: Entry) =>
        first && (settings.groups?.get(first.run.id)?.key ?? first.run.training.id);
      const byLine = new Map(entries.map((one) => [`${ownerOf(one)} ${one.line.label}`, one]));
      const digits = digitsApart(entries.map(({ stats }) => stats.last));
      return { tag: chart.title.tag, byLine, digits };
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
