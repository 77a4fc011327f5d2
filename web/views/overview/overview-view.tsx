import { TriangleAlert } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Problem } from "#api";
import { describeProblem } from "../../engine/problem.ts";
import { problems, progress } from "../../state/loading.ts";
import { purge } from "../../state/settings.ts";
import { wholeTrainings } from "../../state/units.ts";
import { CheckpointFindings } from "./checkpoint-findings.tsx";
import { DumpFindings } from "./dump-findings.tsx";
import { Finding, Findings } from "./finding.tsx";
import { Found } from "./found.tsx";
import { incidents } from "./incidents.ts";
import { type JudgedRun, RunFindings } from "./run-findings.tsx";
import "./overview.css";

/** The trainings that have been judged, each as a whole, and why any could not be. */
function useJudgedRuns() {
  const all = wholeTrainings.value;
  const request = { purge: purge.value };
  useEffect(() => {
    const key = JSON.stringify(request);
    incidents.want(
      all.map((run) => ({ run, key, ask: () => run.unit.ask("training.findings", request) })),
    );
  }, [all, request.purge]);
  const answers = all.map((run) => ({ run, ...incidents.answers.value.get(run.id) }));
  return {
    judged: answers.flatMap(({ run, value }): JudgedRun[] => (value ? [{ ...value, run }] : [])),
    failures: answers.flatMap(({ problem }) => problem ?? []),
  };
}

function NoticeFinding({ problem }: { problem: Problem }) {
  return (
    <Finding icon={TriangleAlert} tone="is-inf" of={problem.path}>
      {describeProblem({ ...problem, path: "" })}{" "}
      {problems.value.includes(problem) && (
        <button type="button" class="link" popovertarget="notices">
          Open the notices
        </button>
      )}
    </Finding>
  );
}

function Attention() {
  const { judged, failures } = useJudgedRuns();
  const hasRuns = wholeTrainings.value.length > 0;
  const none = judged.length + failures.length < wholeTrainings.value.length ? "looking…" : "none";
  return (
    <>
      {hasRuns && (
        <Findings
          title="Runs with findings"
          items={judged.filter((run) => run.findings.length > 0)}
          none={none}
        >
          {RunFindings}
        </Findings>
      )}
      <DumpFindings />
      <CheckpointFindings />
      <Findings
        title="Damage and other notices"
        items={[...problems.value, ...failures]}
        none="none"
      >
        {(problem) => <NoticeFinding problem={problem} />}
      </Findings>
    </>
  );
}

export function OverviewView() {
  return (
    <div class="overview">
      <div>
        <Found />
        {progress.value ? (
          <p class="muted" role="status">
            What deserves attention follows when the files have been read.
          </p>
        ) : (
          <Attention />
        )}
      </div>
    </div>
  );
}
