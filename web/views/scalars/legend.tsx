import { useRef, useState } from "preact/hooks";
import {
  counted,
  digitsApart,
  formatCount,
  formatExact,
  formatNumber,
} from "../../engine/format.ts";
import { LineSample } from "../../widgets/chart/line-style.tsx";
import { X_FORMATS } from "../../widgets/chart/ticks.ts";
import { toneOf } from "../../widgets/tone.ts";
import { useSize } from "../../widgets/use-size.ts";
import {
  type ChartInView,
  currentChart,
  hasRemarksInView,
  mostLinesInView,
} from "./current-chart.ts";
import type { Entry } from "./entries.ts";
import { useReadOuts } from "./read-outs.ts";
import type { Axis } from "./settings.ts";

type FigureProps = {
  value: number | null | undefined;
  digits: number;
  caveat?: string | undefined;
};

function Figure({ value, digits, caveat }: FigureProps) {
  if (value === null || value === undefined) return <td class="muted">–</td>;

  return (
    <td class={toneOf(value)} title={formatExact(value, "")}>
      {caveat && <span class="muted">{caveat} </span>}
      {formatNumber(value, digits)}
    </td>
  );
}

function Flags({ entry: { line, stats, withoutX }, axis }: { entry: Entry; axis: Axis }) {
  const { first_nan_step: nan, first_inf_step: inf } = stats;
  return (
    <>
      {inf !== null && (nan === null || inf < nan) && (
        <span class="flag is-inf">Inf at step {formatCount(inf)}</span>
      )}
      {nan !== null && <span class="flag is-nan">NaN at step {formatCount(nan)}</span>}
      {line.remark && (
        <span class="remark clipped muted" title={line.remark}>
          {line.remark}
        </span>
      )}
      {withoutX > 0 && (
        <span class="flag muted">
          {counted(withoutX, "point")} without {axis.name}
        </span>
      )}
    </>
  );
}

const ROW_PX = 19;
/** Of more rows than this, only those near the visible ones are rendered. */
const MOST_ROWS = 40;
const ROWS_AROUND = 3;
/** So many lines stand in one table, however wide the legend is. */
const FEW_LINES = 3;
const LEAST_TABLE_PX = 520;
/** Where a line says how many of its runs remain. */
const LEAST_WORDY_TABLE_PX = 800;

function Gap({ rows }: { rows: number }) {
  return rows > 0 ? <tr style={{ height: `${rows * ROW_PX}px` }} /> : null;
}

type TablesProps = { chart: ChartInView; columns: number; rowsInView: number };

/** Raw values within the zoom. While there is a cursor, the first column follows it. */
function Tables({ chart: { title, drawn, cursor }, columns, rowsInView }: TablesProps) {
  const { entries, settings } = drawn;
  const { axis } = settings;
  const [scrolled, setScrolled] = useState(0);
  const rows = Math.max(Math.ceil(entries.length / columns), Math.min(entries.length, rowsInView));
  const isLong = rows > MOST_ROWS;
  const begin = isLong ? Math.max(Math.min(scrolled, rows) - ROWS_AROUND, 0) : 0;
  const end = isLong ? Math.min(begin + rowsInView + 2 * ROWS_AROUND, rows) : rows;
  const tables = Array.from({ length: columns }, (_, i) =>
    entries.slice(i * rows + begin, i * rows + end),
  );
  const shown = tables.flat();
  const readOuts = useReadOuts(shown, cursor.value);
  const at = readOuts && X_FORMATS[axis.kind](readOuts.x).replace(/^\S+-\d\d /, "");
  const firstOf = (entry: Entry) => (readOuts ? readOuts.of.get(entry)?.value : entry.stats.last);
  const digits = digitsApart(shown.map(firstOf));
  const minDigits = digitsApart(shown.map(({ stats }) => stats.min));
  const maxDigits = digitsApart(shown.map(({ stats }) => stats.max));
  const bandName = entries.find(({ line }) => line.bandName)?.line.bandName;

  const rowOf = (entry: Entry, i: number) => (
    <tr key={begin + i}>
      <td>
        <div>
          <LineSample colour={entry.line.colour} dash={entry.line.dash} />
          <span class="clipped at-start" title={entry.title}>
            <bdi>{entry.line.label}</bdi>
          </span>
          <Flags entry={entry} axis={axis} />
        </div>
      </td>
      <Figure value={firstOf(entry)} digits={digits} caveat={readOuts?.of.get(entry)?.caveat} />
      <Figure value={entry.stats.min} digits={minDigits} />
      <Figure value={entry.stats.max} digits={maxDigits} />
      <td>{formatCount(entry.stats.count)}</td>
    </tr>
  );
  return (
    <section
      class="scalar-legend-rows"
      aria-label={`Lines of ${title}`}
      tabIndex={rows > rowsInView ? 0 : undefined}
      onScroll={({ currentTarget }) => setScrolled(Math.floor(currentTarget.scrollTop / ROW_PX))}
    >
      {tables.map((some, column) => (
        <table key={column} hidden={column > 0 && some.length === 0}>
          <thead>
            <tr>
              <th class="clipped">
                {column === 0 ? <b>{title}</b> : "Run"}
                {column === 0 && rows > rowsInView && ` · ${counted(entries.length, "line")}`}
                {column === 0 && bandName && ` · Bands: ${bandName}`}
              </th>
              <th class="legend-value">{at ? `At ${at}` : "Last"}</th>
              <th>Min</th>
              <th>Max</th>
              <th>Points</th>
            </tr>
          </thead>
          <tbody>
            <Gap rows={begin} />
            {some.map(rowOf)}
            <Gap rows={rows - end} />
          </tbody>
        </table>
      ))}
    </section>
  );
}

/**
 * Stands under the charts. It has room for `lines`, or for more once a chart has had more, so that
 * the charts keep their height as the pointer goes from one to the next.
 */
export function SharedLegend({ lines, isExpanded }: { lines: number; isExpanded: boolean }) {
  const legend = useRef<HTMLDivElement>(null);
  const { width } = useSize(legend);
  const chart = currentChart.value;
  const room = useRef({ lines, most: lines, isWordy: false });
  const before = room.current.lines === lines ? room.current : { most: lines, isWordy: false };
  const most = Math.max(before.most, mostLinesInView.value);
  const isWordy = before.isWordy || hasRemarksInView.value;
  room.current = { lines, most, isWordy };

  const fitting = Math.floor(width / (isWordy ? LEAST_WORDY_TABLE_PX : LEAST_TABLE_PX));
  const columns = Math.max(Math.min(fitting, Math.ceil(most / FEW_LINES)), 1);
  const mostRows = (width < LEAST_TABLE_PX ? 4 : 6) * (isExpanded ? 2 : 1);
  const rowsInView = Math.min(Math.ceil(most / columns), mostRows);
  return (
    <div ref={legend} class="scalar-legend" style={{ "--rows": rowsInView + 1 }}>
      {chart && width > 0 && (
        <Tables key={chart.key} chart={chart} columns={columns} rowsInView={rowsInView} />
      )}
    </div>
  );
}
