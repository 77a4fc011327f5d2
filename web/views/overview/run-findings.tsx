import { CircleAlert, RotateCcw, TrendingUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Breakdown, ChartSpot, Incidents } from "#api";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { allSeries } from "../../state/checkpoint-scans.ts";
import { showOnChart } from "../../state/scalars-link.ts";
import { dumps, type OpenTraining, trainings } from "../../state/units.ts";
import { Facts } from "../../widgets/controls.tsx";
import { LastHealthy } from "./checkpoint-findings.tsx";
import { VerdictLink } from "./dump-findings.tsx";
import { Finding, Link } from "./finding.tsx";
import { belongingTo } from "./related.ts";

export type JudgedRun = Incidents & { run: OpenTraining };

const MOST_RELATED = 3;

type SpotProps = { run: OpenTraining; spot: ChartSpot; children?: ComponentChildren };

function SpotLink({ run, spot, children }: SpotProps) {
  const part = run.parts.find(({ part }) => part.name === spot.run);
  return (
    <Link onClick={() => part && showOnChart(part, spot)}>
      {children ?? `${spot.tag} at step ${formatCount(spot.step)}`}
    </Link>
  );
}

function Also({ run, spots, count }: { run: OpenTraining; spots: ChartSpot[]; count: number }) {
  if (spots.length === 0) return null;
  return (
    <p class="muted">
      Also{" "}
      {spots.map((spot, i) => (
        <span key={i}>
          {i > 0 && ", "}
          <SpotLink run={run} spot={spot} />
        </span>
      ))}
      {count > spots.length && ` and ${formatCount(count - spots.length)} more`}
    </p>
  );
}

function sequelOf({ value, first_nan_step, count, points, ends_finite }: Breakdown): string {
  const turns =
    !Number.isNaN(value) && first_nan_step !== null
      ? `, and NaN at step ${formatCount(first_nan_step)}`
      : "";
  if (count === points) return `${turns}. It is never finite.`;
  const share = `${formatCount(count)} of ${counted(points, "point")}`;
  return `${turns}. It ${ends_finite ? "recovers" : "does not recover"} (${share}).`;
}

/** What else the same job left behind. */
function Leads({ run }: { run: OpenTraining }) {
  const { members, ownDumps } = useMemo(() => {
    const firsts = allSeries.value.flatMap((series) => series.slice(0, 1));
    return {
      members: belongingTo(run, trainings.value, firsts).slice(0, MOST_RELATED),
      ownDumps: belongingTo(run, trainings.value, dumps.value).slice(0, MOST_RELATED),
    };
  }, [run.id, trainings.value.length, allSeries.value, dumps.value]);
  if (members.length + ownDumps.length === 0) return null;
  return (
    <Facts
      entries={{
        "Last healthy checkpoint":
          members.length > 0 &&
          members.map((member) => (
            <div key={member.id}>
              <LastHealthy member={member} />
            </div>
          )),
        "The debugger's verdict":
          ownDumps.length > 0 &&
          ownDumps.map((dump) => (
            <div key={dump.id}>
              <VerdictLink dump={dump} />
            </div>
          )),
      }}
    />
  );
}

export function BreakdownFinding({ run, breakdowns: [first, ...rest], broken_tags }: JudgedRun) {
  if (!first) return null;
  const { tag, step } = first.first;
  return (
    <Finding
      icon={CircleAlert}
      tone={first.first_nan_step === null ? "is-inf" : "is-nan"}
      of={run.name}
    >
      <SpotLink run={run} spot={first.first}>
        {`${tag} is ${formatNumber(first.value)} at step ${formatCount(step)}`}
      </SpotLink>
      {sequelOf(first)}
      <Also run={run} spots={rest.map((other) => other.first)} count={broken_tags - 1} />
      <Leads run={run} />
    </Finding>
  );
}

export function RunawayFinding({ run, runaways: [highest, ...rest], runaway_tags }: JudgedRun) {
  if (!highest) return null;
  const { end, first, last } = highest;
  return (
    <Finding icon={TrendingUp} tone="is-inf" of={run.name}>
      <SpotLink run={run} spot={end}>
        {`${end.tag} ends at ${formatNumber(last, 3)}`}
      </SpotLink>
      {`, and began at ${formatNumber(first, 3)}.`}
      <Also run={run} spots={rest.map((other) => other.end)} count={runaway_tags - 1} />
    </Finding>
  );
}

export function SpikeFinding({ run, spikes: [first, ...rest], spiking_tags }: JudgedRun) {
  if (!first) return null;
  const { peak, before, value, comes_back, count } = first;
  return (
    <Finding icon={TrendingUp} tone="muted" of={run.name}>
      <SpotLink run={run} spot={peak}>
        {`${peak.tag} leaps to ${formatNumber(value, 3)} at step ${formatCount(peak.step)}`}
      </SpotLink>
      {`, from about ${formatNumber(before, 3)}, and ${comes_back ? "comes" : "does not come"} back.`}
      {count > 1 && ` It is the highest of ${formatCount(count)} spikes.`}
      <Also run={run} spots={rest.map((other) => other.peak)} count={spiking_tags - 1} />
    </Finding>
  );
}

export function RestartFinding({ run, restarts, restart_count }: JudgedRun) {
  return (
    <Finding icon={RotateCcw} tone="muted" of={run.name}>
      {restarts.map(({ resumed, reached_step, broke }, i) => (
        <p key={i}>
          <SpotLink run={run} spot={resumed}>
            Went back to step {formatCount(resumed.step)}
          </SpotLink>
          {reached_step !== null && ` after step ${formatCount(reached_step)}`}
          {broke ? `. ${broke.metric} was not finite at step ${formatCount(broke.step)}.` : "."}
        </p>
      ))}
      {restart_count > restarts.length && (
        <p class="muted">And {counted(restart_count - restarts.length, "more time")}</p>
      )}
    </Finding>
  );
}
