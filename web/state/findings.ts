// What went wrong in each open training. It is asked once loading has ended, so as not to slow that,
// and again for a training that has changed.
import { computed, effect, signal } from "@preact/signals";
import type { Finding, Findings } from "#api";
import { byGravity, type Incident } from "../engine/joining/explanation.ts";
import { progress } from "./loading.ts";
import { RunAnswers } from "./run-answers.ts";
import { purge } from "./settings.ts";
import { type OpenRun, type OpenTraining, wholeTrainings } from "./units.ts";
import { chosenView } from "./view.ts";

const answers = new RunAnswers<Findings>();

effect(() => {
  if (progress.value) return;
  const request = { purge: purge.value };
  const key = JSON.stringify(request);
  answers.want(
    wholeTrainings.value.map((run) => ({
      run,
      key,
      ask: () => run.unit.ask("training.findings", request),
    })),
  );
});

export type Judged = { name: string; open: OpenTraining; found: Findings };

/** The trainings that have been judged so far, each as a whole. */
export const judged = computed(() =>
  wholeTrainings.value.flatMap((open): Judged[] => {
    const found = answers.answers.value.get(open.id)?.value;
    return found ? [{ name: open.name, open, found }] : [];
  }),
);

/** Why the others could not be. */
export const judgingProblems = computed(() =>
  wholeTrainings.value.flatMap(({ id }) => answers.answers.value.get(id)?.problem ?? []),
);

export const incidents = computed(() => byGravity(judged.value));

export function findingsOf({ training }: OpenRun): Findings | undefined {
  return answers.answers.value.get((training.whole ?? training).id)?.value;
}

/** Whether the Overview names the run, as it does even one that is not drawn. */
export function hasFindings(run: OpenRun): boolean {
  const { id } = run.training.whole ?? run.training;
  const { findings = [], routine = [] } = findingsOf(run) ?? {};
  const hasFailed = answers.answers.value.get(id)?.problem !== undefined;
  return hasFailed || run.problems.length + findings.length + routine.length > 0;
}

/** It stays the same while a followed job's finding grows. */
export const keyOfFinding = ({ id }: OpenTraining, { kind, is_error }: Finding): string =>
  `${id} ${kind} ${is_error}`;

export const keyOfIncident = ({ training, finding }: Incident<Judged>): string =>
  keyOfFinding(training.open, finding);

/** The key of the finding that the Overview is to bring into sight. */
export const soughtFinding = signal("");

export function showInOverview(key: string): void {
  soughtFinding.value = key;
  chosenView.value = "Overview";
}
