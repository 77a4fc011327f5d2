import { computed } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { EmptyState } from "../../widgets/controls.tsx";
import { useSize } from "../../widgets/use-size.ts";
import { LogSwitch, scaleOf, spacedTicks, TickLabel, xColumn, yColumn } from "./axes.tsx";
import { type Column, differingColumns } from "./columns.ts";
import { Marks } from "./marks.tsx";
import { namedRows } from "./rows.ts";
import type { Tick } from "./scale.ts";

const MARGIN_PX = { left: 104, right: 56, top: 42, bottom: 60 };
const WIDEST_TICK_PX = 110;
const MOST_TOOLTIP_HPARAMS = 10;

const axisOf = (column: Column | undefined) => column && { column, scale: scaleOf(column) };
const xAxis = computed(() => axisOf(xColumn.value));
const yAxis = computed(() => axisOf(yColumn.value));

const tickWidthPx = ({ label }: Tick) => Math.min(label.length * 7, WIDEST_TICK_PX) + 12;

export function ScatterPlot() {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const [x, y, rows] = [xAxis.value, yAxis.value, namedRows.value];
  const across = Math.max(size.width - MARGIN_PX.left - MARGIN_PX.right, 1);
  const down = Math.max(size.height - MARGIN_PX.top - MARGIN_PX.bottom, 1);
  const xOf = (at: number) => Math.round(MARGIN_PX.left + at * across);
  const yOf = (at: number) => Math.round(MARGIN_PX.top + (1 - at) * down);
  const marks = useMemo(() => {
    if (!x || !y) return [];
    return rows.map((row) => ({
      row,
      points: [
        {
          x: xOf(x.scale.place(x.column.cellOf(row))),
          y: yOf(y.scale.place(y.column.cellOf(row))),
        },
      ],
    }));
  }, [x, y, rows, across, down]);

  if (!x || !y) {
    return (
      <div ref={frame} class="hp-plot">
        <EmptyState>There is nothing to plot. Tick something under Metrics.</EmptyState>
      </div>
    );
  }
  const hparams = differingColumns.value.slice(0, MOST_TOOLTIP_HPARAMS);
  return (
    <div ref={frame} class="hp-plot hp-scatter">
      {spacedTicks(x.scale, across, tickWidthPx).map((tick) => (
        <div key={`x${tick.at}`} class="hp-rule-x" style={{ left: `${xOf(tick.at)}px` }}>
          <TickLabel tick={tick} style={{ maxWidth: `${WIDEST_TICK_PX}px` }} />
        </div>
      ))}
      {spacedTicks(y.scale, down, () => 16).map((tick) => (
        <div key={`y${tick.at}`} class="hp-rule-y" style={{ top: `${yOf(tick.at)}px` }}>
          <TickLabel tick={tick} style={{ maxWidth: "78px" }} />
        </div>
      ))}
      <Marks
        label={`Scatter plot of ${y.column.title} against ${x.column.title}`}
        size={size}
        marks={marks}
        columns={[...new Set([...hparams, x.column, y.column])]}
      />
      <h3 class="hp-title-y">
        <span class="clipped">{y.column.title}</span> <LogSwitch {...y} />
      </h3>
      <h3 class="hp-title-x">
        <span class="clipped">{x.column.title}</span> <LogSwitch {...x} />
      </h3>
    </div>
  );
}
