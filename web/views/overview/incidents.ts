// What the Overview has found in each training.
import type { Findings } from "#api";
import { RunAnswers } from "../../state/run-answers.ts";
import type { OpenRun } from "../../state/units.ts";

export const incidents = new RunAnswers<Findings>();

/** Whether the Overview names the run, as it does even one that is not drawn. */
export function hasFindings({ training, problems }: OpenRun): boolean {
  const { id } = training.whole ?? training;
  const { value: found, problem } = incidents.answers.value.get(id) ?? {};
  if (problem || problems.length > 0) return true;
  if (!found) return false;
  return found.findings.length > 0;
}
