import { X } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import type { NearPoint } from "#api";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { setter } from "../../state/setter.ts";
import { useCanvas } from "../../widgets/canvas.ts";
import { EmptyState, Facts, IconButton, SearchBox, Segments } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { colourOfCode } from "./palette.ts";
import { chosenPoint, metric, search } from "./settings.ts";
import type { Sprites } from "./sprites.ts";
import type { Labels } from "./use-labels.ts";

function Thumbnail({ sprites, point, side }: { sprites: Sprites; point: number; side: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const draw = (context: CanvasRenderingContext2D) =>
    sprites.draw(context, point, side / 2, side / 2, side);
  useCanvas(canvas, { width: side, height: side }, draw, [sprites, point]);
  return (
    <canvas
      ref={canvas}
      class="point-picture"
      style={{ width: `${side}px`, height: `${side}px` }}
    />
  );
}

type ListProps = {
  label: string;
  labels: Labels;
  points: number[];
  /** What follows each name. */
  aside: (row: number) => string;
  /** Arrow keys then only move along the list, which choosing would replace; Enter chooses. */
  isOfChosen?: boolean;
};

function PointList({ label, labels, points, aside, isOfChosen }: ListProps) {
  const { colours, sprites, namesOf } = labels;
  const names = useQuery(() => namesOf(points), [namesOf, String(points)]).value;
  const [cursor, setCursor] = useState(-1);
  const row = points.indexOf(isOfChosen ? cursor : chosenPoint.value);
  const choose = (point: number | undefined) => setter(chosenPoint)(point ?? chosenPoint.value);
  const clicked = useRef(false);
  return (
    <div
      class="point-list stack"
      role="none"
      onClickCapture={() => {
        clicked.current = true;
      }}
      onKeyDownCapture={({ key }) => {
        clicked.current = false;
        if (key === "Enter") choose(points[row]);
      }}
    >
      <VirtualList
        label={label}
        count={points.length}
        selected={row < 0 ? null : row}
        onSelect={(i) =>
          isOfChosen && !clicked.current ? setCursor(points[i] ?? -1) : choose(points[i])
        }
      >
        {(i) => {
          const point = points[i] ?? 0;
          const background = colourOfCode(colours, colours?.codes[point] ?? 0);
          return (
            <>
              <Cell class="point-name" title={names?.get(point)}>
                {colours && <span class="swatch" style={{ background }} />}
                {sprites && <Thumbnail sprites={sprites} point={point} side={20} />}
                <span class="clipped">{names?.get(point)}</span>
              </Cell>
              <Cell class="point-aside muted">{aside(i)}</Cell>
            </>
          );
        }}
      </VirtualList>
    </div>
  );
}

type Props = { labels: Labels; point: number; neighbours: NearPoint[] | undefined };

function ChosenPoint({ labels, point, neighbours }: Props) {
  const cells = useQuery(() => labels.cellsOf(point), [labels.cellsOf, point]).value ?? [];
  return (
    <>
      <div class="point-facts">
        {labels.sprites && <Thumbnail sprites={labels.sprites} point={point} side={56} />}
        <div>
          <h2>Point #{point}</h2>
          <Facts entries={Object.fromEntries(labels.columns.map((name, i) => [name, cells[i]]))} />
        </div>
        <IconButton icon={X} label="Clear the selection" onClick={() => setter(chosenPoint)(-1)} />
      </div>
      <div class="toolbar">
        <h3 title="In all the dimensions, and not only those drawn">Nearest</h3>
        <span class="spacer" />
        <Segments
          label="Distance"
          value={metric.value}
          options={[
            ["cosine", "Cosine"],
            ["euclidean", "Euclidean"],
          ]}
          onChange={setter(metric)}
        />
      </div>
      {neighbours?.length === 0 ? (
        <EmptyState>No distance from this point can be measured.</EmptyState>
      ) : (
        <PointList
          label="Nearest points"
          labels={labels}
          points={neighbours?.map((near) => near.point) ?? []}
          aside={(row) => formatNumber(neighbours?.[row]?.distance ?? 0, 4)}
          isOfChosen
        />
      )}
    </>
  );
}

/** Search, and the chosen point with its neighbours. */
export function PointPanel(props: Props) {
  const { labels, point } = props;
  const { matches, columns } = labels;
  const chooseFirst = ({ key }: KeyboardEvent) =>
    key === "Enter" && setter(chosenPoint)(matches?.best[0] ?? point);
  const isCut = matches && matches.count > matches.best.length;
  return (
    <aside class="point-panel stack" aria-label="Points">
      <div class="toolbar" role="none" onKeyDown={chooseFirst}>
        <SearchBox
          label={columns.length > 0 ? `Search ${labels.nameBy}` : "Find a point by number"}
          value={search.value}
          onChange={setter(search)}
          hasHotkey
        />
        <span class="muted" role="status">
          {matches && counted(matches.count, "point")}
          {isCut && `, ${formatCount(matches.best.length)} listed`}
        </span>
      </div>
      {matches && matches.count > 0 && (
        <div class={`point-matches stack ${point >= 0 ? "is-short" : ""}`}>
          <PointList
            label="Matching points"
            labels={labels}
            points={matches.best}
            aside={(row) => `#${matches.best[row]}`}
          />
        </div>
      )}
      {point >= 0 && <ChosenPoint {...props} />}
      {point < 0 && !matches?.count && (
        <EmptyState>Click a point, or search for one, to see its nearest neighbours.</EmptyState>
      )}
    </aside>
  );
}
