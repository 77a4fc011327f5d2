// The checkpoints of a chart's trainings, along its lower edge and coloured by their health.
import { useEffect } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";
import { placesOnChart, stepsOfCurve } from "../../engine/joining/checkpoint-places.ts";
import type { Condition } from "../../engine/joining/checkpoint-series.ts";
import { showInCheckpoints } from "../../state/checkpoint-link.ts";
import { scanIfSmall } from "../../state/checkpoint-scans.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import { milestonesOfTraining } from "../../state/training-checkpoints.ts";
import type { Frame } from "../../widgets/chart/frame.ts";
import { useQuery } from "../../widgets/use-query.ts";
import type { Entry } from "./entries.ts";
import "./checkpoint-pins.css";

/** Each training has a row of pins. On a chart of many, nobody could tell whose they are. */
const MOST_TRAININGS = 6;
const MOST_ROWS = 3;
const ROW_PX = 13;

const CONDITIONS: Record<Condition, string> = {
  healthy: "healthy",
  bad: "not healthy",
  unchecked: "not fully checked",
  unscanned: "not scanned",
};

type Row = { source: RunSeries; colour: string | undefined };
type RowProps = Row & { frame: Frame; row: number };

function PinRow({ source, colour, frame, row }: RowProps) {
  const { run, series } = source;
  const milestones = milestonesOfTraining(run.training);
  const { value: steps } = useQuery(
    () => stepsOfCurve(run.unit, series),
    [run.id, run.revision, series],
  );
  const places = steps ? placesOnChart(milestones, steps) : [];
  const isPlaced = places.some((place) => place !== null);
  useEffect(() => {
    if (isPlaced) scanIfSmall(milestones.map(({ checkpoint }) => checkpoint));
  }, [isPlaced, milestones.at(-1)?.checkpoint]);
  const pins = milestones.map(({ checkpoint: { id, name }, condition }, i) => {
    const step = places[i] ?? null;
    if (!steps || step === null) return null;
    // The last checkpoint may come a little after the last point.
    const x = Math.min(step, steps.last);
    if (x < frame.x.from || x > frame.x.to) return null;
    const title = `${name}, at step ${formatCount(step)}: ${CONDITIONS[condition]}`;
    return (
      <button
        key={id}
        type="button"
        tabIndex={-1}
        class={`checkpoint-pin has-${condition}`}
        style={{
          left: `${frame.leftOf(x)}px`,
          top: `${frame.box.bottom - row * ROW_PX}px`,
          "--run": colour,
        }}
        title={title}
        aria-label={title}
        onClick={() => showInCheckpoints(name, "", condition === "bad" ? "health" : "objects")}
      />
    );
  });
  return <>{pins}</>;
}

/** For a chart whose x is the step. */
export function pinRowsOf(entries: Entry[]): Row[] {
  const lines = new Map<number, { source: RunSeries; colour: string }>();
  for (const {
    sources: [source, other],
    line,
    order,
  } of entries) {
    if (!source || other || order !== "steps" || lines.has(source.run.training.id)) continue;
    lines.set(source.run.training.id, { source, colour: line.colour });
  }
  if (lines.size > MOST_TRAININGS) return [];
  // Which attempt of a split training saved a checkpoint is not known.
  const rows = [...lines.values()].filter(
    ({
      source: {
        run: { training },
      },
    }) => !training.whole && milestonesOfTraining(training).length > 0,
  );
  if (rows.length > MOST_ROWS) return [];
  return lines.size > 1 ? rows : rows.map(({ source }) => ({ source, colour: undefined }));
}

/** The first row straddles the axis. Further ones would cover a loss just where it is best. */
export const roomForPinsPx = (rows: Row[]): number =>
  rows.length > 1 ? (rows.length - 0.5) * ROW_PX : 0;

export function CheckpointPins({ rows, frame }: { rows: Row[]; frame: Frame }) {
  return rows.map((own, row) => (
    <PinRow key={own.source.run.id} {...own} frame={frame} row={row} />
  ));
}
