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
import {
  BreakdownFinding,
  type JudgedRun,
  RestartFinding,
  RunawayFinding,
  SpikeFinding,
} from "./run-findings.tsx";
import "./overview.css";

/** The trainings that have been judged, each as a whole, and why any could not be. */
function useJudgedRuns() {
  const all = wholeTrainings.value;
  const request = { purge: purge.value };
  useEffect(() => {
    const key = JSON.stringify(request);
    incidents.want(
      all.map((run) => ({ run, key, ask: () => run.unit.ask("training.incidents", request) })),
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
  const mildness = ({ breakdowns }: JudgedRun) =>
    breakdowns[0]?.is_routine
      ? 2
      : Number(breakdowns.every((one) => one.is_routine || one.ends_finite));
  const wasBroken = judged.some(({ restarts }) => restarts.some(({ broke }) => broke));
  const broken = judged.filter((run) => run.broken_tags > 0);
  return (
    <>
      {hasRuns && (
        <Findings
          title="Runs with NaN or Inf"
          items={broken.sort((a, b) => mildness(a) - mildness(b))}
          none={none === "none" && wasBroken ? "only in what a restart superseded" : none}
        >
          {BreakdownFinding}
        </Findings>
      )}
      <DumpFindings />
      <CheckpointFindings />
      {hasRuns && (
        <>
          <Findings
            title="Runs that diverged but stayed finite"
            items={judged.filter((run) => run.runaway_tags > 0)}
            none={none}
          >
            {RunawayFinding}
          </Findings>
          <Findings
            title="Runs with spikes"
            items={judged.filter((run) => run.spiking_tags > 0)}
            none={none === "none" ? "none far beyond the noise" : none}
          >
            {SpikeFinding}
          </Findings>
          <Findings
            title="Runs that restarted"
            items={judged.filter((run) => run.restart_count > 0)}
            none={none}
          >
            {RestartFinding}
          </Findings>
        </>
      )}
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
