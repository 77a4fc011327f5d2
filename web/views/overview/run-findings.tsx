import { CircleAlert } from "lucide-preact";
import type { Findings } from "#api";
import { showOnChart } from "../../state/scalars-link.ts";
import type { OpenTraining } from "../../state/units.ts";
import { Finding, Link } from "./finding.tsx";

export type JudgedRun = Findings & { run: OpenTraining };

export function RunFindings({ run, findings }: JudgedRun) {
  return (
    <Finding icon={CircleAlert} tone={findings[0]?.is_error ? "is-nan" : "muted"} of={run.name}>
      {findings.map(({ lead }, i) => (
        <p key={i}>
          <Link onClick={() => showOnChart(run, lead.spot)}>{lead.text}</Link>
        </p>
      ))}
    </Finding>
  );
}
