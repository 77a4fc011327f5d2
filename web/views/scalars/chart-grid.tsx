// Lays the charts out so that whole rows fill the screen, and every row fills its width.
import type { ComponentChildren } from "preact";
import { Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted, formatCount } from "../../engine/format.ts";
import { arrangementOf } from "../../state/chart-arrangement.ts";
import type { Tag } from "../../state/tag-groups.ts";
import { CARDS_AT_A_TIME } from "../../widgets/dashboard.tsx";
import { useCardBudget } from "../../widgets/use-card-budget.ts";
import { useSize } from "../../widgets/use-size.ts";
import { drawing } from "./asking.ts";
import type { Chart } from "./charts.ts";
import { linesOf } from "./entries.ts";
import { gridOf } from "./grid-size.ts";
import { SharedLegend } from "./legend.tsx";
import type { CardProps } from "./scalar-card.tsx";
import { type Section, TITLES } from "./sections.ts";
import { folded, toggled } from "./settings.ts";
import { SingleValues } from "./single-values.tsx";

/** The legend has room for the lines of so many charts, before any is drawn. */
const CHARTS_FOR_LEGEND = 12;

const isOpen = ({ title, isClosed = false }: Section) => folded.value.includes(title) === isClosed;

function SectionSwitch({ section, count }: { section: Section; count: number }) {
  const flip = () => {
    folded.value = toggled(folded.value, section.title);
  };
  const hint = `${isOpen(section) ? "Hide" : "Show"} these`;
  return (
    <button type="button" aria-pressed={isOpen(section)} title={hint} onClick={flip}>
      <b>{section.title}</b> <span class="muted">{formatCount(count)}</span>
    </button>
  );
}

type Props = {
  sections: Section[];
  singles: Tag[];
  /** It need not be in any section. */
  expandedChart: Chart | undefined;
  /** Stands in for the charts if there are none. */
  empty: ComponentChildren;
  children: (card: CardProps) => ComponentChildren;
};

export function ChartGrid({ sections, singles, expandedChart, empty, children }: Props) {
  const [limits, setLimits] = useState<ReadonlyMap<string, number>>(new Map());
  const limitOf = ({ title }: Section) => limits.get(title) ?? CARDS_AT_A_TIME;
  // A section that has more charts than are listed ends in a tile that lists more.
  const tiles = sections.filter(isOpen).flatMap((section): (Chart | Section)[] => {
    const listed = section.charts.slice(0, limitOf(section));
    return listed.length < section.charts.length ? [...listed, section] : listed;
  });
  const charts = tiles.filter((tile) => "key" in tile);
  const ofSingles = { title: TITLES.singles, charts: [] };
  const hasTable = singles.length > 0 && isOpen(ofSingles);

  const [area, grid] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const end = useRef<HTMLDivElement>(null);
  const { budget, isRising } = useCardBudget(tiles.length, end);
  const size = useSize(area);
  const first = charts.slice(0, CHARTS_FOR_LEGEND);
  const { columns, rowPx } = gridOf(size, charts.length, {
    hasTable,
    isPlain: first.every(({ key }) => !arrangementOf(key).size),
  });
  const rendered = tiles.slice(0, budget);
  if (expandedChart && !rendered.some((tile) => "key" in tile && tile.key === expandedChart.key))
    rendered.push(expandedChart);

  // The legend changes the height of the rows as it grows, and the same row must stay on top.
  const topRow = useRef(0);
  useLayoutEffect(() => {
    if (topRow.current > 0) grid.current?.scrollTo({ top: topRow.current * rowPx });
  }, [rowPx]);

  const lineCounts = [...first, ...(expandedChart ? [expandedChart] : [])].map(
    (chart) => linesOf(chart, drawing.value.groups).length,
  );
  const switches = [
    ...sections.map((section) => ({ section, count: section.charts.length })),
    ...(singles.length > 0 ? [{ section: ofSingles, count: singles.length }] : []),
  ];
  const needsSwitches = switches.length > 1 || switches.some(({ section }) => !isOpen(section));
  return (
    <>
      {needsSwitches && !expandedChart && (
        <fieldset class="chart-sections" aria-label="Sections">
          {switches.map((one, i) => (
            <SectionSwitch key={i} {...one} />
          ))}
        </fieldset>
      )}
      <div ref={area} class="card-area stack">
        <div
          ref={grid}
          class="chart-grid"
          aria-busy={isRising}
          style={{ "--columns": columns, "--row": `${rowPx}px` }}
          onScroll={({ currentTarget }) => {
            topRow.current = currentTarget.scrollTop / rowPx;
          }}
        >
          {size.width > 0 &&
            rendered.map((tile, position) =>
              "key" in tile ? (
                <Fragment key={tile.key}>
                  {children({ chart: tile, position, isExpanded: tile.key === expandedChart?.key })}
                </Fragment>
              ) : (
                <div key={tile.title} class="card more-charts">
                  <button
                    type="button"
                    class="button"
                    onClick={() =>
                      setLimits(new Map(limits).set(tile.title, limitOf(tile) + CARDS_AT_A_TIME))
                    }
                  >
                    Show more ({counted(tile.charts.length - limitOf(tile), "chart")} left)
                  </button>
                </div>
              ),
            )}
          {hasTable && budget >= tiles.length && <SingleValues tags={singles} />}
          {switches.length === 0 && empty}
          <div ref={end} class="grid-end" />
        </div>
      </div>
      {lineCounts.length > 0 && (
        <SharedLegend lines={Math.max(...lineCounts)} isExpanded={expandedChart !== undefined} />
      )}
    </>
  );
}
