import { CircleAlert, RotateCcw, TrendingUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { ChartSpot, Incidents } from "#api";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { allSeries } from "../../state/checkpoint-scans.ts";
import { showOnChart } from "../../state/scalars-link.ts";
import { dumps, type OpenTraining, wholeTrainings } from "../../state/units.ts";
import { Facts } from "../../widgets/controls.tsx";
import { LastHealthy } from "./checkpoint-findings.tsx";
import { VerdictLink } from "./dump-findings.tsx";
import { Finding, Link } from "./finding.tsx";
import { belongingTo } from "./related.ts";
import { breakOf, curveOf, placeOf, restartOf, sequelOf } from "./wording.ts";

export type JudgedRun = Incidents & { run: OpenTraining };

const MOST_RELATED = 3;

type SpotProps = { run: OpenTraining; spot: ChartSpot; children?: ComponentChildren };

function SpotLink({ run, spot, children }: SpotProps) {
  return (
    <Link onClick={() => showOnChart(run, spot)}>
      {children ?? `${curveOf(spot)} at ${placeOf(spot)}`}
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

/** What else the same job left behind. */
function Leads({ run }: { run: OpenTraining }) {
  const { members, ownDumps } = useMemo(() => {
    const firsts = allSeries.value.flatMap((series) => series.slice(0, 1));
    return {
      members: belongingTo(run, wholeTrainings.value, firsts).slice(0, MOST_RELATED),
      ownDumps: belongingTo(run, wholeTrainings.value, dumps.value).slice(0, MOST_RELATED),
    };
  }, [run.id, wholeTrainings.value.length, allSeries.value, dumps.value]);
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
  const isFatal = ({ is_loss, ends_finite }: typeof first) => is_loss && !ends_finite;
  const told = [first, ...(isFatal(first) ? [] : rest.filter(isFatal).slice(0, 1))];
  const others = rest.filter((other) => !told.includes(other));
  const tone = first.is_routine ? "muted" : first.first_nan_step === null ? "is-inf" : "is-nan";
  return (
    <Finding icon={CircleAlert} tone={tone} of={run.name}>
      {told.map((breakdown) => (
        <p key={breakdown.first.metric}>
          <SpotLink run={run} spot={breakdown.first}>
            {breakOf(breakdown.first, breakdown.value)}
          </SpotLink>
          {sequelOf(breakdown)}
        </p>
      ))}
      <Also
        run={run}
        spots={others.map((other) => other.first)}
        count={broken_tags - told.length}
      />
      {!first.is_routine && <Leads run={run} />}
    </Finding>
  );
}

export function RunawayFinding({ run, runaways: [highest, ...rest], runaway_tags }: JudgedRun) {
  if (!highest) return null;
  const { end, first, last } = highest;
  return (
    <Finding icon={TrendingUp} tone="is-inf" of={run.name}>
      <SpotLink run={run} spot={end}>
        {`${curveOf(end)} ends at ${formatNumber(last, 3)}`}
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
        {`${curveOf(peak)} leaps to ${formatNumber(value, 3)} at ${placeOf(peak)}`}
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
      {restarts.map((restart, i) => {
        const { resumed, broke, broken_value } = restart;
        const { act, sequel } = restartOf(restart, run.summary);
        return (
          <p key={i}>
            <SpotLink run={run} spot={resumed}>
              {act}
            </SpotLink>
            {sequel}
            {broke && (
              <>
                {" In what it superseded, "}
                <SpotLink run={run} spot={broke}>
                  {breakOf(broke, broken_value)}
                </SpotLink>
                .
              </>
            )}
          </p>
        );
      })}
      {restart_count > restarts.length && (
        <p class="muted">And {counted(restart_count - restarts.length, "more time")}</p>
      )}
    </Finding>
  );
}
