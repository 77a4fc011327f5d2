import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PrCurve } from "#api";
import { counted, formatCount, formatTime } from "../../engine/format.ts";
import { colourOf, partNumberOf } from "../../state/run-choice.ts";
import type { RunSeries, Tag } from "../../state/tag-groups.ts";
import { LineSample, lineStyle } from "../../widgets/chart/line-style.tsx";
import { ProblemNote } from "../../widgets/controls.tsx";
import { CardHeader } from "../../widgets/dashboard.tsx";
import { MediaNotes } from "../../widgets/history-note.tsx";
import { RunName, WritePager, whyNoPoint } from "../../widgets/steps/run-tiles.tsx";
import { usePoint } from "../../widgets/steps/use-point.ts";
import { useOnScreen } from "../../widgets/use-size.ts";
import { PrPlot, pointNear } from "./pr-plot.tsx";

const COLUMNS = {
  Step: "The latest step up to the chosen one",
  AP: "Average precision over the logged thresholds",
  "Best F1": "The highest F1 score, and the threshold that gives it",
  At: "The logged threshold nearest to the chosen one, for the columns that follow",
  Prec: "Precision",
  Recall: "Recall",
  TP: "True positives",
  FP: "False positives",
  TN: "True negatives",
  FN: "False negatives",
};

const formatShare = (share: number) => share.toFixed(3);

const styleOf = ({ run, tag }: RunSeries) => lineStyle(colourOf(run), partNumberOf(run, tag));

type RowProps = {
  source: RunSeries;
  step: number | null;
  threshold: number;
  isOnScreen: boolean;
  onCurve: (curve: PrCurve | undefined) => void;
};

/** Reads one run's curve, hands it to the card, and lists its figures. */
function RunRow({ source, step, threshold, isOnScreen, onCurve }: RowProps) {
  const { run } = source;
  const point = usePoint(source, step, isOnScreen, (of) => run.unit.ask("summary.pr_curve", of));
  const { value: curve, logged, firstStep, problem } = point;
  useEffect(() => onCurve(curve), [curve]);

  function renderFigures() {
    const at = curve && pointNear(curve.points, threshold);
    if (!at || !curve.best_f1) {
      return (
        <td class="pr-note muted" colSpan={Object.keys(COLUMNS).length - 1}>
          <ProblemNote problem={problem} />
          {curve && "No threshold has a precision to draw."}
          {!logged && firstStep !== undefined && whyNoPoint(firstStep)}
        </td>
      );
    }
    const { f1, threshold: bestThreshold } = curve.best_f1;
    const counts = [at.true_positives, at.false_positives, at.true_negatives, at.false_negatives];
    return [
      formatShare(curve.average_precision ?? 0),
      `${formatShare(f1)} at ${bestThreshold.toFixed(2)}`,
      ...[at.threshold, at.precision, at.recall].map(formatShare),
      ...counts.map(formatCount),
    ].map((text, i) => <td key={i}>{text}</td>);
  }

  return (
    <tr>
      <th scope="row">
        <div>
          <RunName run={run} sample={<LineSample {...styleOf(source)} />} />
          <WritePager point={point} />
          {!!curve?.non_finite && (
            <span class="flag is-nan">NaN or Inf at {counted(curve.non_finite, "threshold")}</span>
          )}
        </div>
      </th>
      <td title={logged && formatTime(logged.wall_time)}>{logged && formatCount(logged.step)}</td>
      {renderFigures()}
    </tr>
  );
}

type Props = {
  tag: Tag;
  step: number | null;
  threshold: number;
  onPick: (threshold: number) => void;
};

export function PrCard({ tag, step, threshold, onPick }: Props) {
  const card = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(card);
  const [curves, setCurves] = useState<Record<number, PrCurve | undefined>>({});
  const [hovered, setHovered] = useState<number | null>(null);
  const lines = useMemo(
    () =>
      tag.sources.map((source) => ({
        ...styleOf(source),
        points: curves[source.run.id]?.points ?? [],
      })),
    [tag, curves],
  );
  const shown = hovered ?? threshold;
  return (
    <section ref={card} class="card pr-card" aria-label={tag.tag}>
      <CardHeader tag={tag} />
      <div class="pr-plot">
        {isOnScreen && (
          <PrPlot
            label={tag.tag}
            lines={lines}
            threshold={shown}
            onHover={setHovered}
            onPick={onPick}
          />
        )}
      </div>
      <MediaNotes sources={tag.sources} />
      <div class="pr-legend">
        <table>
          <thead>
            <tr>
              <th>Run</th>
              {Object.entries(COLUMNS).map(([name, meaning]) => (
                <th key={name} title={meaning}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tag.sources.map((source) => (
              <RunRow
                key={source.run.id}
                source={source}
                step={step}
                threshold={shown}
                isOnScreen={isOnScreen}
                onCurve={(curve) => setCurves((old) => ({ ...old, [source.run.id]: curve }))}
              />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
