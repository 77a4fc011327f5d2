// Places on a chart's x axis that something is known about, such as a finding or a checkpoint.
import type { Frame } from "./frame.ts";

export type ChartMark = {
  x: number;
  /** Such as a run's. A tone takes its place. */
  colour?: string | undefined;
  tone?: "nan" | "inf" | "healthy" | "muted" | undefined;
  title: string;
  onClick?: (() => void) | undefined;
};

/** Marks that are closer than this share the first one's button. */
const BUTTON_PX = 10;

function clustersOf(marks: ChartMark[], frame: Frame): [ChartMark, ...ChartMark[]][] {
  const clusters: [ChartMark, ...ChartMark[]][] = [];
  const within = marks.filter(({ x }) => x >= frame.x.from && x <= frame.x.to);
  for (const mark of within.sort((a, b) => a.x - b.x)) {
    const last = clusters.at(-1);
    if (last && frame.leftOf(mark.x) - frame.leftOf(last[0].x) < BUTTON_PX) last.push(mark);
    else clusters.push([mark]);
  }
  return clusters;
}

/** They stand under the plot, where they cover no data. */
export function Marks({ marks, frame }: { marks: ChartMark[]; frame: Frame }) {
  const { top, bottom } = frame.box;
  return clustersOf(marks, frame).map((cluster, i) => {
    const [{ x, colour = "var(--muted)", tone, onClick }] = cluster;
    const title = cluster.map((mark) => mark.title).join("\n");
    const style = {
      left: `${frame.leftOf(x)}px`,
      top: `${bottom}px`,
      color: tone ? `var(--${tone})` : colour,
      "--plot-height": `${bottom - top}px`,
    };
    const shared = { class: "chart-flag", title, "aria-label": title, style };
    return onClick ? (
      <button key={i} type="button" {...shared} onClick={onClick} />
    ) : (
      <span key={i} role="img" {...shared} />
    );
  });
}
