// What the Overview has found in each training.
import type { Incidents } from "#api";
import { RunAnswers } from "../../state/run-answers.ts";
import type { OpenRun } from "../../state/units.ts";

export const incidents = new RunAnswers<Incidents>();

/** Whether the Overview names the run, as it does even one that is not drawn. */
export function hasFindings({ training, problems }: OpenRun): boolean {
  const { id } = training.whole ?? training;
  const { value: found, problem } = incidents.answers.value.get(id) ?? {};
  if (problem || problems.length > 0) return true;
  if (!found) return false;
  return found.broken_tags + found.runaway_tags + found.spiking_tags + found.restart_count > 0;
}
