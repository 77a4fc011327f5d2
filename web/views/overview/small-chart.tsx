import { useRef, useState } from "preact/hooks";
import type { Curve, Interval } from "#api";
import { colourOf } from "../../state/run-choice.ts";
import { purge } from "../../state/settings.ts";
import type { OpenRun } from "../../state/units.ts";
import { LineChart } from "../../widgets/chart/line-chart.tsx";
import type { Line, Scene } from "../../widgets/chart/lines.ts";
import type { ChartMark } from "../../widgets/chart/marks.tsx";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen, useSize } from "../../widgets/use-size.ts";
import { Link } from "./finding.tsx";

/** Positive values get a log scale if the greatest is so many times the lowest eighth of them. */
const WIDEST_LINEAR = 100;

export type Source = { run: OpenRun; series: number };

type Props = {
  title: string;
  sources: Source[];
  range?: Interval | null;
  marks?: ChartMark[];
  /** "clock" draws the minutes that had passed at each step, in place of the values. */
  shows?: "values" | "superseded" | "clock";
  onOpen: () => void;
};

function linesOf({ run }: Source, curve: Curve, isClock: boolean): Line[] {
  return curve.lines.map(({ name, stroke }, i) => ({
    label: name ? `${run.training.name} · ${name}` : run.training.name,
    colour: colourOf(run),
    x: isClock ? stroke.steps : stroke.x,
    y: isClock ? stroke.x.map((seconds) => seconds / 60) : stroke.values,
    ghosts: i === 0 ? curve.superseded.map(({ x, values }) => ({ x, y: values })) : [],
    rules: isClock ? [] : curve.restarts,
  }));
}

function needsLog(lines: Line[]): boolean {
  const values = Float64Array.from(lines.flatMap(({ y }) => [...y]).filter(Number.isFinite)).sort();
  const [least = 0, low = 0, most = 0] = [values[0], values[values.length >> 3], values.at(-1)];
  return least > 0 && most > WIDEST_LINEAR * low;
}

async function fetchScene({ sources, shows }: Props, zoom: Interval | null, pixels: number) {
  const isClock = shows === "clock";
  const track = {
    purge: purge.peek(),
    x_axis: isClock ? ("relative" as const) : ("step" as const),
    range: isClock ? null : zoom,
    pixels,
  };
  const curves = await Promise.all(
    sources.map(async (source) => ({
      source,
      curve: await source.run.unit.ask("run.curve", {
        track: { ...track, series: source.series },
        with_superseded: shows === "superseded",
      }),
    })),
  );
  const lines = curves.flatMap(({ source, curve }) => linesOf(source, curve, isClock));
  const isByStep = curves.every(({ curve }) => curve.lines.every(({ order }) => order === "steps"));
  const xName = isByStep || isClock ? "step" : "position";
  return { lines, xName, zoom, isLog: !isClock && needsLog(lines) } satisfies Scene;
}

/** Unsmoothed curves of one tag. They are fetched only while the chart is in sight. */
export function SmallChart(props: Props) {
  const { title, sources, range = null, marks, onOpen } = props;
  const box = useRef<HTMLDivElement>(null);
  const isOnScreen = useOnScreen(box);
  const pixels = Math.round(useSize(box).width * devicePixelRatio);
  const [dragged, setDragged] = useState<Interval | null>(null);
  const zoom = dragged ?? range;
  const data = sources.map(({ run, series }) => [run.id, run.revision, series]).join();
  const { value: scene, problem } = useQuery(
    () => (isOnScreen && pixels > 0 ? fetchScene(props, zoom, pixels) : undefined),
    [data, isOnScreen, pixels, zoom?.from, zoom?.to, purge.value],
  );
  return (
    <figure class="small-chart">
      <figcaption class="clipped">
        <Link onClick={onOpen}>{title}</Link>
        {scene?.isLog && <span class="muted"> log scale</span>}
      </figcaption>
      <div ref={box}>
        <ProblemNote problem={problem} />
        {isOnScreen && scene && (
          <LineChart
            {...scene}
            label={`${title} by ${scene.xName}`}
            marks={marks}
            onZoom={setDragged}
          />
        )}
      </div>
    </figure>
  );
}
