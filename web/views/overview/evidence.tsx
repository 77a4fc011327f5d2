import type { ChartSpot, Finding } from "#api";
import { showOnChart } from "../../state/scalars-link.ts";
import type { OpenTraining } from "../../state/units.ts";
import { SmallChart } from "./small-chart.tsx";

const isSameCurve = (a: ChartSpot, b: ChartSpot) => a.run === b.run && a.tag === b.tag;

type Props = { training: OpenTraining; finding: Finding; repeats: Finding[] };

function CurveAt({ training, finding, repeats, spot }: Props & { spot: ChartSpot }) {
  const run = training.parts.find(({ part }) => part.name === spot.run);
  const tag = run?.summary.tags.find((one) => one.tag === spot.tag && one.is_scalar);
  if (!run || !tag) return null;
  const clues = [finding, ...repeats]
    .flatMap(({ lead, clues }) => [lead, ...clues])
    .filter((clue) => isSameCurve(clue.spot, spot));
  const spans = clues.map((clue) => clue.spot.around);
  const range = spans.reduce(
    (a, b) => a && b && { from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) },
    spot.around,
  );
  const tone = finding.is_error ? "nan" : "inf";
  const shows =
    finding.kind === "stall" ? "clock" : finding.kind === "restart" ? "superseded" : "values";
  return (
    <SmallChart
      title={shows === "clock" ? "Minutes since the start" : spot.metric}
      sources={[{ run, series: tag.series }]}
      range={range && range.from < range.to ? range : null}
      marks={clues.map(({ text, spot: { x } }) => ({ x, tone, title: text }))}
      shows={shows}
      onOpen={() => showOnChart(training, spot)}
    />
  );
}

/** The curve that gives a finding its kind, and under it the first other one that moved earlier. */
export function Evidence(props: Props) {
  const { lead, began, clues, leading_clues } = props.finding;
  const earlier = [began, ...clues.slice(0, leading_clues).map(({ spot }) => spot)].find(
    (spot) => !isSameCurve(spot, lead.spot),
  );
  return (
    <div class="evidence">
      <CurveAt {...props} spot={lead.spot} />
      {earlier && <CurveAt {...props} spot={earlier} />}
    </div>
  );
}
