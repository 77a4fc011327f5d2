import { Pin, PinOff, X } from "lucide-preact";
import { expanded } from "../../state/scalars-link.ts";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { CardGroup, Dashboard } from "../../widgets/dashboard.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import {
  type Chart,
  chartOfTag,
  combinedChart,
  findTag,
  layoutGroups,
  layoutTags,
  scalarTags,
} from "./charts.ts";
import { ScalarCard } from "./scalar-card.tsx";
import { ScalarControls } from "./scalar-controls.tsx";
import { combined, pins, toggled } from "./settings.ts";
import { TagPicker } from "./tag-picker.tsx";
import "./scalars.css";

const keyOf = (chart: Chart) => chart.key;

function TagCard({ chart }: { chart: Chart }) {
  const { tag } = chart.title;
  const isPinned = pins.value.includes(tag);
  const togglePin = () => {
    pins.value = toggled(pins.value, tag);
  };
  const combine = (tags: string[]) => {
    combined.value = [...combined.value, tags];
    document.querySelector(".card-groups")?.scrollTo({ top: 0 });
  };
  return (
    <ScalarCard chart={chart}>
      <IconButton
        icon={isPinned ? PinOff : Pin}
        label={isPinned ? "Unpin" : "Pin"}
        onClick={togglePin}
      />
      <TagPicker
        label="Combine with other tags"
        action="Draw on one chart"
        tags={[tag]}
        onPick={combine}
      />
    </ScalarCard>
  );
}

function CombinedCard({ tags, position }: { tags: string[]; position: number }) {
  const replaceBy = (...replacement: string[][]) => {
    combined.value = combined.value.toSpliced(position, 1, ...replacement);
  };
  return (
    <ScalarCard chart={combinedChart(tags, position)}>
      <IconButton icon={X} label="Remove this chart" onClick={() => replaceBy()} />
      <TagPicker label="Change its tags" action="Apply" tags={tags} onPick={replaceBy} />
    </ScalarCard>
  );
}

function LayoutGroups() {
  const sources = layoutTags.value.flatMap((tag) => tag.sources);
  const { value: layouts = [], problem } = useQuery(
    () =>
      Promise.all(sources.map(({ run, series }) => run.unit.ask("run.chart_layout", { series }))),
    [sources.map(({ run }) => run.revision).join()],
  );
  return (
    <>
      <ProblemNote problem={problem} />
      {layoutGroups(layouts.flat()).map(({ title, isClosed, charts }) => (
        <CardGroup key={title} title={title} items={charts} keyOf={keyOf} isClosed={isClosed}>
          {(chart) => <ScalarCard chart={chart} />}
        </CardGroup>
      ))}
    </>
  );
}

export function ScalarsView() {
  const pinned = pins.value
    .flatMap((name) => findTag(name) ?? [])
    .map((tag) => chartOfTag(tag, "pin"));
  const lead = (
    <>
      {combined.value.length > 0 && (
        <CardGroup title="Combined" items={[...combined.value.entries()]} keyOf={String}>
          {([position, tags]) => <CombinedCard tags={tags} position={position} />}
        </CardGroup>
      )}
      {pinned.length > 0 && (
        <CardGroup title="Pinned" items={pinned} keyOf={keyOf}>
          {(chart) => <TagCard chart={chart} />}
        </CardGroup>
      )}
      <LayoutGroups />
    </>
  );
  return (
    <Dashboard
      what="scalars"
      tags={scalarTags.value}
      controls={<ScalarControls />}
      lead={lead}
      neededTag={expanded.value.match(/^tag:(.*)/s)?.[1]}
    >
      {(tag) => <TagCard chart={chartOfTag(tag)} />}
    </Dashboard>
  );
}
