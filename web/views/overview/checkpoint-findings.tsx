import { CircleAlert, CircleCheck, CircleQuestionMark } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { describeScanned } from "../../engine/checkpoint-health.ts";
import { capitalised, counted, formatBytes, formatCount } from "../../engine/format.ts";
import { describeGrowth, layerTrends } from "../../engine/joining/layer-trends.ts";
import { showInCheckpoints } from "../../state/checkpoint-link.ts";
import {
  allSeries,
  bytesOfCheckpoints,
  cancelScans,
  healthOf,
  healthOfSeries,
  isUnderWay,
  scanIfSmall,
  scanOf,
  seriesOf,
  startScans,
} from "../../state/checkpoint-scans.ts";
import { checkpoints, type OpenCheckpoint } from "../../state/units.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { Finding, Findings, Link } from "./finding.tsx";

/** Any member stands for its series. */
type Props = { member: OpenCheckpoint };

function CheckpointLink({ to }: { to: OpenCheckpoint }) {
  return <Link onClick={() => showInCheckpoints(to.name, "", "health")}>{to.name}</Link>;
}

function TensorLink({ of, tensor }: { of: OpenCheckpoint; tensor: { path: string } }) {
  return <Link onClick={() => showInCheckpoints(of.name, tensor.path)}>{tensor.path}</Link>;
}

function ScanOffer({ member }: Props) {
  const { unscanned } = healthOfSeries(member);
  const count = seriesOf(member).length;
  if (unscanned.some((one) => isUnderWay(scanOf(one)))) {
    return (
      <span class="muted">
        Scanning {formatCount(count - unscanned.length + 1)} of {formatCount(count)}…{" "}
        <Link onClick={cancelScans}>Stop</Link>
      </span>
    );
  }
  const failed = unscanned.map(scanOf).find((scan) => scan?.state === "failed");
  return (
    <>
      <Link onClick={() => startScans(unscanned)}>
        Scan {counted(unscanned.length, "checkpoint")} ({formatBytes(bytesOfCheckpoints(unscanned))}
        )
      </Link>{" "}
      <span class="muted">for NaN, Inf and damage</span>
      <ProblemNote problem={failed?.problem} />
    </>
  );
}

function FirstToGrow({ series, of }: { series: OpenCheckpoint[]; of: OpenCheckpoint }) {
  const growth = describeGrowth(
    layerTrends(series.map(healthOf)),
    series.map(({ name }) => name),
  );
  if (!growth) return null;
  return (
    <p class="muted">
      {growth} <Link onClick={() => showInCheckpoints(of.name, "", "layers")}>See the layers</Link>
    </p>
  );
}

/** The first name, with a star for each number that the others do not share: "epoch=*-step=*.ckpt". */
function patternOf(names: string[]): string {
  const [first = [], ...others] = names.map((name) => name.split(/(\d+)/));
  const varies = (i: number) => i % 2 === 1 && others.some((parts) => parts[i] !== first[i]);
  return first.map((part, i) => (varies(i) ? "*" : part)).join("");
}

function SeriesFinding({ member }: Props) {
  const series = seriesOf(member);
  const { firstBad, lastHealthy, hasUnchecked, faults, unscanned } = healthOfSeries(member);
  const name = patternOf(series.map((one) => one.name));
  if (unscanned.length > 0) {
    return (
      <Finding icon={CircleQuestionMark} tone="muted" of={name}>
        <ScanOffer member={member} />
      </Finding>
    );
  }
  if (!firstBad && hasUnchecked) {
    return (
      <Finding icon={CircleQuestionMark} tone="muted" of={name}>
        <Link onClick={() => showInCheckpoints(member.name, "", "health")}>
          No fault found, but some tensors could not be checked
        </Link>
      </Finding>
    );
  }
  if (!firstBad) {
    return (
      <Finding icon={CircleCheck} tone="is-sound" of={name}>
        <Link onClick={() => showInCheckpoints((lastHealthy ?? member).name, "", "health")}>
          {series.length > 1 ? `All ${formatCount(series.length)} are healthy` : "Healthy"}
        </Link>
      </Finding>
    );
  }
  const scan = scanOf(firstBad);
  const [fault, ...others] = faults.filter(({ checkpoint }) => checkpoint.id === firstBad.id);
  return (
    <Finding
      icon={CircleAlert}
      tone={fault?.tensor.status === "inf" ? "is-inf" : "is-bad"}
      of={name}
    >
      {series.length > 1 && "The first bad one is "}
      <CheckpointLink to={firstBad} />
      {series.length === 1 && " is not healthy"}
      {lastHealthy && (
        <>
          , and the last that passes the scan <CheckpointLink to={lastHealthy} />
        </>
      )}
      <p class="muted">
        {fault ? (
          <>
            <TensorLink of={firstBad} tensor={fault.tensor} />: {describeScanned(fault.tensor)}
            {others.length > 0 && `, and ${counted(others.length, "more tensor")}`}
          </>
        ) : (
          scan?.state === "done" && capitalised(scan.health.whyIncomplete ?? "")
        )}
      </p>
      <FirstToGrow series={series} of={firstBad} />
    </Finding>
  );
}

export function CheckpointFindings() {
  const all = checkpoints.value;
  useEffect(() => scanIfSmall(all), [all]);
  if (allSeries.value.length === 0) return null;
  const isBad = (series: OpenCheckpoint[]) =>
    series.map(scanOf).some((scan) => scan?.state === "done" && scan.health.isFaulty);
  const items = allSeries.value.toSorted((a, b) => Number(isBad(b)) - Number(isBad(a)));
  return (
    <Findings title="Checkpoint series" items={items} none="">
      {([member]) => member && <SeriesFinding member={member} />}
    </Findings>
  );
}
