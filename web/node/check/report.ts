// All that `check` says of a folder, before it is put into one form or another.
import type { MetricReport, TrainingSummary } from "#api";
import { configOf } from "../../engine/config.ts";
import { describeBest, findBestTrial } from "../../engine/joining/best-trial.ts";
import { criteriaOf } from "../../engine/joining/criteria.ts";
import { type FindingReport, reportFindings } from "../../engine/joining/findings-report.ts";
import { tallyOf } from "../../engine/joining/summary-wording.ts";
import type { Loaded } from "../load.ts";
import { stepOf } from "../terminal.ts";
import { trialsOf } from "../trials.ts";
import { profilesOf } from "./profiles.ts";

export type RunReport = Pick<TrainingSummary, "name" | "attempts" | "duration" | "last_step"> & {
  config: Map<string, unknown>;
  metrics: MetricReport[];
};

async function runsOf({ trainings }: Loaded): Promise<RunReport[]> {
  const runs: RunReport[] = [];
  for (const { unit, summary } of trainings) {
    const { name, attempts, duration, last_step } = summary;
    const { values: config } = await configOf(unit);
    runs.push({
      name,
      attempts,
      duration,
      last_step,
      config,
      metrics: await unit.ask("training.metrics", {}),
    });
  }
  return runs;
}

type Trials = Awaited<ReturnType<typeof trialsOf>>;

async function bestOf(loaded: Loaded, { trials, unitOf }: Trials, errors: FindingReport[]) {
  const best = await findBestTrial(trials, criteriaOf(trials), { unitOf, purge: true });
  if (!best) return null;
  const { name, criterion, value, step } = best;
  const owner = loaded.trainings.find(({ summary }) =>
    summary.parts.some((part) => part.name === best.run.name),
  );
  const hasError = errors.some(({ run }) => run === owner?.summary.name);
  return {
    run: name,
    metric: criterion.metric,
    goal: criterion.goal,
    value,
    step: stepOf(step),
    message: describeBest(best, hasError),
  };
}

/** A brief one lacks the runs' configs and metrics. */
export async function reportOn(loaded: Loaded, isBrief: boolean) {
  const { trainings, dumps, paths } = loaded;
  const checkpoints = loaded.summarised("checkpoint");
  const found = await reportFindings({ trainings, checkpoints, dumps, paths });
  const errors = found.findings.filter(({ level }) => level === "error");
  const warnings = found.findings.length - errors.length + found.unlisted;
  const trials = await trialsOf(loaded);
  const diagnostics = [...(await loaded.problems()), ...trials.problems];
  return {
    summary:
      trainings.length > 0
        ? tallyOf(errors.length, warnings, trainings.length, found.unjudged.length)
        : "There is no run, so only profiles were judged.",
    runCount: trainings.length,
    best: await bestOf(loaded, trials, errors),
    ...found,
    profiles: await profilesOf(loaded),
    unread: loaded.unread(diagnostics.map(({ path }) => path)),
    runs: isBrief ? [] : await runsOf(loaded),
    configProblems: trials.problems,
    diagnostics,
  };
}

export type Report = Awaited<ReturnType<typeof reportOn>>;
