import { useRef } from "preact/hooks";
import type { RecordFilter } from "#api";
import { cssValue, useCanvas } from "../../widgets/canvas.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { useSize } from "../../widgets/use-size.ts";
import type { DumpProps } from "./session.ts";

const SHARE_PX = 2;
const LEAST_BAR_PX = 4;

type Props = DumpProps & {
  filter: RecordFilter;
  total: number;
  /** The rows that are on screen. */
  shown: { begin: number; end: number };
  onPick: (row: number) => void;
};

/** The whole list at a glance: each bar's height is the share of its rows that are bad. */
export function HealthStrip({ dump, filter, total, shown, onPick }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const { width, height } = size;
  const { value: strip } = useQuery(
    () => dump.unit.ask("list.strip", { filter, pixels: Math.floor(width / SHARE_PX) }),
    [dump.summary, filter, width],
  );

  function draw(context: CanvasRenderingContext2D) {
    if (!strip) return;
    const colours = { nan: cssValue("nan"), inf: cssValue("inf") };
    const edge = (share: number) => Math.round((share * width) / strip.rows.length);
    for (const [i, rows] of strip.rows.entries()) {
      let bottom = height;
      for (const kind of ["inf", "nan"] as const) {
        const count = strip[kind][i] ?? 0;
        const bar =
          count > 0 ? Math.min(Math.max((count / rows) * height, LEAST_BAR_PX), bottom) : 0;
        bottom -= bar;
        context.fillStyle = colours[kind];
        context.fillRect(edge(i), bottom, edge(i + 1) - edge(i), bar);
      }
    }
  }
  useCanvas(canvas, size, draw, [strip]);

  const pick = (event: PointerEvent) => {
    if (event.buttons === 1)
      onPick(Math.min(Math.max(Math.floor((event.offsetX / width) * total), 0), total - 1));
  };
  const percent = (rows: number) => `${(100 * rows) / Math.max(total, 1)}%`;
  return (
    <div
      class="health-strip"
      title="The whole list from left to right. Red bars are NaN, amber bars Inf. Click to go there."
    >
      <canvas
        ref={canvas}
        role="img"
        aria-label="Health over the whole list"
        onPointerDown={pick}
        onPointerMove={pick}
      />
      <div
        style={{
          left: `min(${percent(shown.begin)}, 100% - 3px)`,
          width: percent(shown.end - shown.begin),
        }}
      />
    </div>
  );
}
