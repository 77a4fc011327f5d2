import type { ScanVerdict } from "#api";
import { describeScanned, isFault } from "../../engine/checkpoint-health.ts";
import { counted, formatBytes, formatCount } from "../../engine/format.ts";
import { noneHealthy } from "../../engine/joining/checkpoint-series.ts";
import { checkpointName } from "../../state/checkpoint-link.ts";
import {
  cancelScans,
  healthOfSeries,
  isUnderWay,
  type Scan,
  scanOf,
  seriesOf,
  startScans,
} from "../../state/checkpoint-scans.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { type CheckingProps, shortNamesOf } from "./checking.tsx";

const MOST_FAULTS_LISTED = 200;

export function toneOfVerdict(verdict: ScanVerdict): string {
  if (["healthy", "all_zero", "bookkeeping", "unchecked"].includes(verdict)) return "muted";
  return verdict === "inf" ? "is-inf" : "is-bad";
}

/** A few words, and their tone. */
function stateOf(scan: Scan | undefined): [string, string] {
  if (scan?.state === "running") {
    const { bytesDone, bytes } = scan.progress;
    return [`${Math.floor((100 * bytesDone) / Math.max(bytes, 1))}%`, "muted"];
  }
  if (scan?.state === "failed") return ["failed", "is-bad"];
  if (scan?.state !== "done")
    return [scan?.state === "waiting" ? "waiting" : "not scanned", "muted"];
  if (scan.health.isHealthy) return ["healthy", "is-sound"];
  if (!scan.health.isFaulty) return ["not fully checked", "muted"];
  const [worst] = scan.health.tensors;
  if (!worst || !isFault(worst)) return ["damaged", "is-bad"];
  const word = worst.status === "nan" ? "NaN" : worst.status === "inf" ? "Inf" : "damaged";
  return [word, toneOfVerdict(worst.status)];
}

/** The checkpoints of one run, and where among them each tensor went bad. */
export function SeriesHealthPane({ checkpoint, onShowTensor }: CheckingProps) {
  const series = seriesOf(checkpoint);
  const { firstBad, lastHealthy, hasUnchecked, faults, unscanned } = healthOfSeries(checkpoint);
  const names = shortNamesOf(series);
  const nameOf = (member: OpenCheckpoint) => names[series.indexOf(member)];
  const idle = unscanned.filter((member) => !isUnderWay(scanOf(member)));
  const idleBytes = idle.reduce((sum, { summary }) => sum + summary.bytes, 0);

  let headline = `Scan all ${formatCount(series.length)} to find the first that went bad.`;
  if (unscanned.length === 0) {
    headline = hasUnchecked
      ? "No fault was found, but some tensors could not be checked."
      : `All ${counted(series.length, "checkpoint")} are healthy.`;
    const healthy = lastHealthy
      ? `The last healthy one is ${nameOf(lastHealthy)}`
      : noneHealthy({ hasUnchecked });
    if (firstBad) headline = `The first bad checkpoint is ${nameOf(firstBad)}. ${healthy}.`;
  }
  return (
    <section class="series-health" aria-label="Health of the series">
      <div class="series-headline">
        <h3>Series</h3>
        <p role="status">{headline}</p>
        {idle.length > 0 && (
          <button type="button" class="button" onClick={() => startScans(idle)}>
            Scan the series ({formatBytes(idleBytes)})
          </button>
        )}
        {idle.length === 0 && unscanned.length > 0 && (
          <button type="button" class="button" onClick={cancelScans}>
            Stop scanning
          </button>
        )}
      </div>
      <ol class="series-members">
        {series.map((member) => {
          const [words, tone] = stateOf(scanOf(member));
          const choose = () => {
            checkpointName.value = member.name;
          };
          return (
            <li key={member.id}>
              <button
                type="button"
                class="button"
                aria-pressed={member.id === checkpoint.id}
                onClick={choose}
              >
                {nameOf(member)} <span class={tone}>{words}</span>
              </button>
            </li>
          );
        })}
      </ol>
      {unscanned.length === 0 && faults.length > 0 && (
        <ul class="series-faults" aria-label="Where each tensor went bad">
          {faults.slice(0, MOST_FAULTS_LISTED).map(({ tensor, checkpoint: first, lastGood }) => (
            <li key={tensor.path}>
              <button
                type="button"
                class="link mono"
                onClick={() => onShowTensor(first, tensor.path)}
              >
                {tensor.path}
              </button>{" "}
              <span class={`flag ${toneOfVerdict(tensor.status)}`}>{describeScanned(tensor)}</span>{" "}
              in {nameOf(first)}
              {lastGood && <span class="muted">; good in {nameOf(lastGood)}</span>}
            </li>
          ))}
          {faults.length > MOST_FAULTS_LISTED && (
            <li class="muted">and {formatCount(faults.length - MOST_FAULTS_LISTED)} more</li>
          )}
        </ul>
      )}
    </section>
  );
}
