import type { Signal } from "@preact/signals";
import { useState } from "preact/hooks";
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

function Flags({ entry: { stats, withoutX }, axis }: { entry: Entry; axis: Axis }) {
  const { first_nan_step: nan, first_inf_step: inf } = stats;
  return (
    <>
      {inf !== null && (nan === null || inf < nan) && (
        <span class="flag is-inf">Inf at step {formatCount(inf)}</span>
      )}
      {nan !== null && <span class="flag is-nan">NaN at step {formatCount(nan)}</span>}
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

type Props = { entries: Entry[]; axis: Axis; cursor: Signal<number | null>; rowsInView: number };

function Gap({ rows }: { rows: number }) {
  return rows > 0 ? <tr style={{ height: `${rows * ROW_PX}px` }} /> : null;
}

/** Raw values within the zoom. While there is a cursor, the first column follows it. */
export function Legend({ entries, axis, cursor, rowsInView }: Props) {
  const [scrolled, setScrolled] = useState(0);
  const isLong = entries.length > MOST_ROWS;
  const begin = isLong ? Math.max(Math.min(scrolled, entries.length) - ROWS_AROUND, 0) : 0;
  const shown = isLong ? entries.slice(begin, scrolled + rowsInView + ROWS_AROUND) : entries;
  const readOuts = useReadOuts(shown, cursor.value);
  const at = readOuts?.x ?? null;
  const firstOf = (entry: Entry) => (readOuts ? readOuts.of.get(entry)?.value : entry.stats.last);
  const digits = digitsApart(shown.map(firstOf));
  const [minDigits, maxDigits] = [
    digitsApart(shown.map(({ stats }) => stats.min)),
    digitsApart(shown.map(({ stats }) => stats.max)),
  ];
  return (
    <div
      class="scalar-legend-rows"
      onScroll={({ currentTarget }) => setScrolled(Math.floor(currentTarget.scrollTop / ROW_PX))}
    >
      <table>
        <thead>
          <tr>
            <th>Run</th>
            <th class="legend-value">
              {at === null ? "Last" : `At ${X_FORMATS[axis.kind](at).replace(/^\S+-\d\d /, "")}`}
            </th>
            <th>Min</th>
            <th>Max</th>
            <th>Points</th>
          </tr>
        </thead>
        <tbody>
          <Gap rows={begin} />
          {shown.map((entry, i) => {
            const { line, stats } = entry;
            return (
              <tr key={begin + i}>
                <td>
                  <div>
                    <LineSample colour={line.colour} dash={line.dash} />
                    <span class="clipped at-start" title={entry.title}>
                      <bdi>{line.label}</bdi>
                    </span>
                    <Flags entry={entry} axis={axis} />
                  </div>
                </td>
                <Figure
                  value={firstOf(entry)}
                  digits={digits}
                  caveat={readOuts?.of.get(entry)?.caveat}
                />
                <Figure value={stats.min} digits={minDigits} />
                <Figure value={stats.max} digits={maxDigits} />
                <td>{formatCount(stats.count)}</td>
              </tr>
            );
          })}
          <Gap rows={entries.length - begin - shown.length} />
        </tbody>
      </table>
    </div>
  );
}
