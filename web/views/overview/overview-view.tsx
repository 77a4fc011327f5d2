import { TriangleAlert } from "lucide-preact";
import type { Problem } from "#api";
import { counted } from "../../engine/format.ts";
import { remarksOn } from "../../engine/joining/findings-report.ts";
import {
  describeUnjudged,
  describeUnlisted,
  describeUnread,
  likeProblems,
  ROUTINE,
  someNamed,
  tallyOf,
  unreadFiles,
} from "../../engine/joining/summary-wording.ts";
import { describeProblem } from "../../engine/problem.ts";
import {
  incidents,
  judged,
  judgingProblems,
  keyOfIncident,
  soughtFinding,
} from "../../state/findings.ts";
import { problems, progress } from "../../state/loading.ts";
import { showOnChart } from "../../state/scalars-link.ts";
import { nameOfPath, openUnits, wholeTrainings } from "../../state/units.ts";
import { CheckpointFindings } from "./checkpoint-findings.tsx";
import { DumpFindings } from "./dump-findings.tsx";
import { Finding, Findings, Link } from "./finding.tsx";
import { Found } from "./found.tsx";
import { KeyCurves } from "./key-curves.tsx";
import { ProfileFindings } from "./profile-findings.tsx";
import { RunFinding } from "./run-findings.tsx";
import "./overview.css";

const MOST_ROUTINE = 4;

function Routine() {
  const all = judged.value.flatMap(({ open, found }) =>
    found.routine.map((clue) => ({ open, ...clue })),
  );
  const listed = all.slice(0, MOST_ROUTINE);
  const more = judged.value.reduce((sum, { found }) => sum + found.routine_tags, -listed.length);
  if (all.length === 0) return null;
  return (
    <p class="muted">
      {ROUTINE}{" "}
      {listed.map(({ open, text, spot }, i) => (
        <span key={i} title={text}>
          {i > 0 && ", "}
          <Link onClick={() => showOnChart(open, spot)}>{spot.metric}</Link>
          {judged.value.length > 1 && ` in ${open.name}`}
        </span>
      ))}
      {more > 0 && ` and ${counted(more, "more tag")}`}.
    </p>
  );
}

function RunFindings() {
  const all = judged.value.flatMap(({ found }) => found.findings);
  const errors = all.filter(({ is_error }) => is_error).length;
  const { unjudged, unlisted } = remarksOn(judged.value);
  const isDone = judged.value.length + judgingProblems.value.length === wholeTrainings.value.length;
  const tally = tallyOf(
    errors,
    all.length - errors + unlisted,
    judged.value.length,
    unjudged.length,
  );
  return (
    <Findings
      title="Findings"
      items={incidents.value}
      tally={isDone ? tally : "Looking…"}
      keyOf={keyOfIncident}
      sought={soughtFinding.value}
      footer={
        <>
          {unlisted > 0 && <p class="muted">{describeUnlisted(unlisted)}</p>}
          {unjudged.length > 0 && <p class="muted">{describeUnjudged(unjudged)}</p>}
          <Routine />
        </>
      }
    >
      {(incident) => <RunFinding incident={incident} />}
    </Findings>
  );
}

function NoticeFinding({ alike: [problem, ...others] }: { alike: [Problem, ...Problem[]] }) {
  return (
    <Finding icon={TriangleAlert} tone="is-inf" of={problem.path}>
      {describeProblem({ ...problem, path: "" })}{" "}
      {problems.value.includes(problem) && (
        <button type="button" class="link" popovertarget="notices">
          Open the notices
        </button>
      )}
      {others.length > 0 && (
        <p class="muted">
          {counted(others.length, "more notice")} like it:{" "}
          {someNamed([...new Set(others.map(({ path }) => path))], 3)}
        </p>
      )}
    </Finding>
  );
}

function unreadPaths(): string[] {
  const folders = new Map(openUnits.value.map(({ origin, paths }) => [origin, paths]));
  return [...folders].flatMap(([origin, paths]) => {
    const read = openUnits.value.flatMap((open) =>
      open.origin === origin ? open.unit.plan.files : [],
    );
    const known = new Set([...read, ...problems.value.map(({ path }) => path)]);
    return unreadFiles(paths, known).map((path) => nameOfPath(origin, path));
  });
}

function Notices() {
  const all = [...problems.value, ...judgingProblems.value];
  const unread = unreadPaths();
  return (
    <Findings
      title="Damage and other notices"
      items={likeProblems(all)}
      tally={all.length > 0 ? counted(all.length, "notice") : "None."}
      footer={unread.length > 0 && <p class="muted">{describeUnread(unread)}</p>}
    >
      {(alike) => <NoticeFinding alike={alike} />}
    </Findings>
  );
}

export function OverviewView() {
  const hasRuns = wholeTrainings.value.length > 0;
  return (
    <div class="overview">
      <div>
        <Found />
        {progress.value ? (
          <p class="muted" role="status">
            What deserves attention follows when the files have been read.
          </p>
        ) : (
          <>
            {hasRuns && <KeyCurves />}
            {hasRuns && <RunFindings />}
            <DumpFindings />
            <ProfileFindings />
            <CheckpointFindings />
            <Notices />
          </>
        )}
      </div>
    </div>
  );
}
