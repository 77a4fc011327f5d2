import { batch } from "@preact/signals";
import { Pencil, Pin, PinOff, X } from "lucide-preact";
import { moveArrangements } from "../../state/chart-arrangement.ts";
import { tagFilter } from "../../state/filters.ts";
import { matcherOf } from "../../state/patterns.ts";
import { shownRuns } from "../../state/run-choice.ts";
import { labelOfTraining } from "../../state/run-looks.ts";
import { expanded, showsHeatMap, xChoice, zooms } from "../../state/scalars-link.ts";
import { purge } from "../../state/settings.ts";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { DashboardFrame, NoCards } from "../../widgets/dashboard.tsx";
import { Popover } from "../../widgets/popover.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { ChartGrid } from "./chart-grid.tsx";
import {
  chartOfTag,
  combinedChart,
  findTag,
  layoutGroups,
  layoutTags,
  scalarTags,
} from "./charts.ts";
import { baseline, derivedChart } from "./derived.ts";
import { FormulaEditor, setFormula } from "./formula-editor.tsx";
import { drawnGroups } from "./group-looks.ts";
import { HeatMapView } from "./heat-map.tsx";
import { type CardProps, ScalarCard } from "./scalar-card.tsx";
import { ScalarControls } from "./scalar-controls.tsx";
import { chartsOf, type Section, sectionsOf, TITLES } from "./sections.ts";
import { combined, drawsPairs, formulas, pins } from "./settings.ts";
import { TagPicker } from "./tag-picker.tsx";
import "./scalars.css";

function TagCard(card: CardProps) {
  const { tags } = card.chart;
  const isPinned = tags.every((tag) => pins.value.includes(tag));
  const togglePin = () => {
    const others = pins.value.filter((tag) => !tags.includes(tag));
    pins.value = isPinned ? others : [...others, ...tags];
  };
  const combine = (chosen: string[]) => {
    combined.value = [...combined.value, chosen];
    document.querySelector(".chart-grid")?.scrollTo({ top: 0 });
  };
  return (
    <ScalarCard {...card}>
      <IconButton
        icon={isPinned ? PinOff : Pin}
        label={isPinned ? "Unpin" : "Pin"}
        onClick={togglePin}
      />
      <TagPicker
        label="Combine with other tags"
        action="Draw on one chart"
        tags={tags}
        onPick={combine}
      />
    </ScalarCard>
  );
}

/** The later ones move up, and take along what is set for them. */
function removeCombined(position: number): void {
  function keyNow(key: string): string {
    const at = Number(/^combined:(\d+)$/.exec(key)?.[1]);
    return at === position ? "" : at > position ? `combined:${at - 1}` : key;
  }
  batch(() => {
    combined.value = combined.value.toSpliced(position, 1);
    moveArrangements(keyNow);
    expanded.value = keyNow(expanded.value);
    zooms.value = zooms.value
      .filter(([key]) => key !== `combined:${position}`)
      .map(([key, from, to]) => [keyNow(key), from, to]);
  });
}

function CombinedCard({ place, ...card }: CardProps & { place: number }) {
  const replaceBy = (tags: string[]) => {
    combined.value = combined.value.with(place, tags);
  };
  return (
    <ScalarCard {...card}>
      <IconButton icon={X} label="Remove this chart" onClick={() => removeCombined(place)} />
      <TagPicker
        label="Change its tags"
        action="Apply"
        tags={combined.value[place] ?? []}
        onPick={replaceBy}
      />
    </ScalarCard>
  );
}

function DerivedCard(card: CardProps) {
  const formula = card.chart.title.tag;
  return (
    <ScalarCard {...card}>
      <IconButton icon={X} label="Remove this chart" onClick={() => setFormula("", formula)} />
      <Popover label="Edit the formula" class="icon-button" face={<Pencil size={15} />}>
        <FormulaEditor old={formula} />
      </Popover>
    </ScalarCard>
  );
}

function cardOf(card: CardProps) {
  const [kind, place] = card.chart.key.split(":", 2);
  if (kind === "combined") return <CombinedCard {...card} place={Number(place)} />;
  if (kind === "derived") return <DerivedCard {...card} />;
  return kind === "layout" ? <ScalarCard {...card} /> : <TagCard {...card} />;
}

function useLayouts() {
  const sources = layoutTags.value.flatMap((tag) => tag.sources);
  return useQuery(
    () =>
      Promise.all(sources.map(({ run, series }) => run.unit.ask("run.chart_layout", { series }))),
    [sources.map(({ run }) => run.revision).join()],
  );
}

function useDerivedCharts() {
  const { value: charts = [] } = useQuery(
    () => Promise.all([...new Set(formulas.value)].map(derivedChart)),
    formulas.value.length === 0
      ? [formulas.value, null, null, null, null]
      : [
          formulas.value,
          shownRuns.value,
          purge.value,
          baseline.value,
          baseline.value && labelOfTraining(baseline.value),
        ],
  );
  return charts.filter(({ title }) => formulas.value.includes(title.tag));
}

function Charts() {
  const { value: layouts = [], problem } = useLayouts();
  const pairing = { drawsPairs: drawsPairs.value, isByStep: xChoice.value === "step" };
  const pinned = [...new Set(pins.value)].flatMap((name) => findTag(name) ?? []);
  const matches = matcherOf(tagFilter.value);
  const listed = scalarTags.value.filter(({ tag }) => matches(tag));
  const unpinned = listed.filter((tag) => !pinned.includes(tag));
  const { sections: ofTags, singles } = sectionsOf(unpinned, pairing, listed.length === 1);
  const own = [
    ...useDerivedCharts(),
    ...combined.value.map(combinedChart),
    ...chartsOf(pinned, pairing),
  ];
  // Pins may split a pair in two, and only the first keeps its key.
  const keys = new Set(own.map(({ key }) => key));
  const sections: Section[] = [
    ...(own.length > 0 ? [{ title: TITLES.own, charts: own }] : []),
    ...layoutGroups(layouts.flat()),
    ...ofTags.map(({ title, charts }) => ({
      title,
      charts: charts.flatMap((chart) =>
        keys.has(chart.key) ? chart.members.map(({ tag }) => chartOfTag(tag)) : chart,
      ),
    })),
  ];

  // A link or a finding may name a tag that has no chart of its own.
  const fullKey = expanded.value.replace(/^pin:/, "tag:");
  const fullTag = fullKey.startsWith("tag:") ? findTag(fullKey.slice("tag:".length)) : undefined;
  const expandedChart = fullTag
    ? chartOfTag(fullTag)
    : sections.flatMap(({ charts }) => charts).find(({ key }) => key === fullKey);
  return (
    <DashboardFrame controls={<ScalarControls />} groups={drawnGroups}>
      <ProblemNote problem={problem} />
      <ChartGrid
        sections={sections}
        singles={singles}
        expandedChart={expandedChart}
        empty={<NoCards what="scalars" hasTags={scalarTags.value.length > 0} />}
      >
        {cardOf}
      </ChartGrid>
    </DashboardFrame>
  );
}

export function ScalarsView() {
  // A link to one chart shows that, and closing it leads back to the map.
  return showsHeatMap.value && !expanded.value ? <HeatMapView /> : <Charts />;
}
