import { CircleAlert, TriangleAlert } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Clue } from "#api";
import { counted, formatBytes, formatCount } from "../../engine/format.ts";
import {
  type CheckpointBefore,
  describeCheckpoint,
} from "../../engine/joining/checkpoint-before.ts";
import {
  type ConfigDifference,
  describeSetting,
  describeSiblings,
} from "../../engine/joining/config-difference.ts";
import { cluesOf, explain, type Incident, KIND_TITLES } from "../../engine/joining/explanation.ts";
import { showInCheckpoints } from "../../state/checkpoint-link.ts";
import { isUnderWay, scanOf, startScans } from "../../state/checkpoint-scans.ts";
import { showInDebugger } from "../../state/debugger-link.ts";
import { type Judged, keyOfIncident, soughtFinding } from "../../state/findings.ts";
import { showOnChart } from "../../state/scalars-link.ts";
import { nameOfPath, type OpenTraining } from "../../state/units.ts";
import { CodeBlock, Facts, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Evidence } from "./evidence.tsx";
import { Link } from "./finding.tsx";
import { type Saved, surroundings } from "./surroundings.ts";

const SETTINGS_AT_FIRST = 5;
const REPEATS_AT_FIRST = 3;

/** A histogram has no chart in the Scalars view. */
function ClueLink({ training, clue }: { training: OpenTraining; clue: Clue }) {
  const { text, spot } = clue;
  const isScalar = training.parts.some(({ summary }) =>
    summary.tags.some(({ tag, is_scalar }) => tag === spot.tag && is_scalar),
  );
  return isScalar ? (
    <Link onClick={() => showOnChart(training, spot)}>{text}</Link>
  ) : (
    <span>{text}</span>
  );
}

function Clues({
  training,
  clues,
  most = clues.length,
}: {
  training: OpenTraining;
  clues: Clue[];
  most?: number;
}) {
  const [isWhole, setWhole] = useState(false);
  const listed = isWhole ? clues : clues.slice(0, most);
  return (
    <div class="clues">
      {listed.map((clue, i) => (
        <p key={i}>
          <ClueLink training={training} clue={clue} />
        </p>
      ))}
      {clues.length > listed.length && (
        <Link onClick={() => setWhole(true)}>Show {formatCount(clues.length - most)} more</Link>
      )}
    </div>
  );
}

function Difference({ difference }: { difference: ConfigDifference }) {
  const [isWhole, setWhole] = useState(false);
  const { settings, siblings } = difference;
  const listed = isWhole ? settings : settings.slice(0, SETTINGS_AT_FIRST);
  return (
    <>
      <p title={siblings.join("\n")}>{describeSiblings(difference)}</p>
      {listed.map((setting) => (
        <p key={setting.key}>
          <b>{setting.key}</b>
          {describeSetting(setting).slice(setting.key.length)}
        </p>
      ))}
      {settings.length > listed.length && (
        <Link onClick={() => setWhole(true)}>
          Show {counted(settings.length - listed.length, "more setting")}
        </Link>
      )}
    </>
  );
}

function LastCheckpoint({ found, origin }: { found: CheckpointBefore<Saved>; origin: string }) {
  const name = "path" in found ? nameOfPath(origin, found.path) : "";
  const text = describeCheckpoint(found, name);
  if (found.outcome !== "found" || !found.checkpoint) return <>{text}</>;
  const { open } = found.checkpoint;
  const scan = scanOf(open);
  // The sentence follows a moment after the scan has ended.
  const isScanning = isUnderWay(scan) || (scan?.state === "done" && found.health === "unscanned");
  return (
    <>
      <Link onClick={() => showInCheckpoints(open.name, "", "health")}>{name}</Link>
      {text.slice(name.length)} {isScanning && <span class="muted">Scanning…</span>}
      {!isScanning && scan?.state !== "done" && (
        <Link onClick={() => startScans([open])}>Scan it ({formatBytes(open.summary.bytes)})</Link>
      )}
      {scan?.state === "failed" && <ProblemNote problem={scan.problem} />}
    </>
  );
}

export function RunFinding({ incident }: { incident: Incident<Judged> }) {
  const { finding, repeats } = incident;
  const { open: training, found } = incident.training;
  const around = surroundings.value;
  const { value: told, problem } = useQuery(() => {
    const own = around.trainings.find((one) => one.found === found);
    return own && explain(own, finding, around);
  }, [finding, around]);

  const item = useRef<HTMLLIElement>(null);
  const isSought = soughtFinding.value === keyOfIncident(incident);
  useEffect(() => {
    if (!isSought) return;
    item.current?.scrollIntoView({ block: "nearest" });
    item.current?.focus({ preventScroll: true });
    soughtFinding.value = "";
  }, [isSought]);

  const { first, other } = cluesOf(finding, told?.layer);
  const again = repeats.flatMap(({ lead, clues, kind }) =>
    kind === "restart" ? [lead, ...clues] : lead,
  );
  const { config, checkpoint, dump, recording } = told ?? {};
  const Icon = finding.is_error ? CircleAlert : TriangleAlert;
  const title = KIND_TITLES[finding.kind];
  return (
    <li ref={item} class="run-finding" tabIndex={-1} aria-label={`${title} in ${training.name}`}>
      <div>
        <h3>
          <span class={`flag ${finding.is_error ? "is-nan" : "is-inf"}`}>
            <Icon size={12} role="img" aria-label={finding.is_error ? "Error" : "Warning"} />
            {title}
          </span>
          {training.name}
        </h3>
        <p class="main-sign">
          <ClueLink training={training} clue={finding.lead} />
        </p>
        <Facts
          entries={{
            "What moved first": first.length > 0 && <Clues training={training} clues={first} />,
            Also: other.length > 0 && <Clues training={training} clues={other} />,
            Again: again.length > 0 && (
              <Clues training={training} clues={again} most={REPEATS_AT_FIRST} />
            ),
            Config: config && <Difference difference={config} />,
            "Last good checkpoint": checkpoint && (
              <LastCheckpoint found={checkpoint} origin={training.origin} />
            ),
            "The dump's verdict": dump && (
              <Link onClick={() => showInDebugger(dump.name)}>{dump.verdict}</Link>
            ),
            "What to try": finding.advice,
            "To find the op": recording && (
              <>
                {recording.text}
                <CodeBlock code={recording.code} />
              </>
            ),
          }}
        />
        <ProblemNote problem={problem} />
      </div>
      <Evidence training={training} finding={finding} repeats={repeats} />
    </li>
  );
}
