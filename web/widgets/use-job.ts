import { useLayoutEffect, useState } from "preact/hooks";
import type { Problem } from "#api";
import type { JobName, JobStep } from "../engine/backend.ts";
import { type JobArguments, runJob } from "../engine/job.ts";
import { problemOf } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { refreshNoticesAbout } from "../state/late-notices.ts";

const REDRAW_MS = 150;

export type JobState<Name extends JobName> = {
  /** The latest. That of the job before stays until this one's first is shown, as `isStale` says. */
  step?: JobStep<Name>;
  problem?: Problem;
  isStale?: boolean;
};

/** Runs a job, and again when `inputs` change. With no unit it runs none. Unmounting ends it. */
export function useJob<Name extends JobName>(
  unit: Unit | undefined,
  name: Name,
  args: JobArguments<Name>,
  inputs: unknown[],
): JobState<Name> {
  const current = [unit, ...inputs];
  const [shown, setShown] = useState<JobState<Name> & { of?: unknown[] }>({});
  // An ordinary effect would wait for the next frame.
  useLayoutEffect(() => {
    if (!unit) return;
    const cancelling = new AbortController();
    const { signal } = cancelling;
    let dueAt = performance.now() + REDRAW_MS;
    const onStep = (step: JobStep<Name>) => {
      if (!step.is_done && performance.now() < dueAt) return;
      dueAt = performance.now() + REDRAW_MS;
      setShown({ step, of: current });
    };
    runJob(unit, name, args, { signal, onStep }).catch((error) => {
      if (signal.aborted) return;
      const problem = problemOf(error);
      setShown({ problem, of: current });
      if (problem.path) refreshNoticesAbout(problem.path);
    });
    return () => cancelling.abort();
  }, current);
  if (!unit) return {};
  return { ...shown, isStale: !shown.of?.every((input, i) => Object.is(input, current[i])) };
}
