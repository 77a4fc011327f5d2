// Work that takes the engine many steps: see wasm/rpc/job.h.
import type { Jobs } from "#api";
import type { JobName, JobStep, Partly } from "./backend.ts";
import { ProblemError } from "./problem.ts";
import type { Unit } from "./unit.ts";

/** How often a job may begin again without getting further than it has been. */
const MOST_RESTARTS = 5;

export type JobArguments<Name extends JobName> = Partly<Jobs[Name]["args"]>;

/**
 * Yields each step of a job, the last included. Leaving the loop early ends the job. It fails with
 * "job_lost" rather than skip a step, so it suits pieces of a file.
 */
export async function* stepsOf<Name extends JobName>(
  unit: Unit,
  name: Name,
  args: JobArguments<Name>,
): AsyncGenerator<JobStep<Name>, undefined> {
  // Several pages may share one engine, so counting would not give distinct numbers.
  const job = Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
  let isDone = false;
  try {
    for (let step = 0; !isDone; step++) {
      const request = step === 0 ? { job, step, args } : { job, step };
      const reply = (await unit.ask(name, request as never)) as JobStep<Name>;
      isDone = reply.is_done;
      yield reply;
    }
  } finally {
    // Nothing waits for this, since the connection may be what failed.
    if (!isDone) unit.ask("job.end", { job }).catch(() => {});
  }
}

export type JobOptions<Name extends JobName> = {
  /** Makes the job reject with the signal's reason, within one step. */
  signal?: AbortSignal | undefined;
  /** Hears of each step, the last included. `index` is 0 again if the job has begun anew. */
  onStep?: ((step: JobStep<Name>, index: number) => void) | undefined;
};

/** The value of a job's last step. It begins again if it is lost, as when its files have grown. */
export async function runJob<Name extends JobName>(
  unit: Unit,
  name: Name,
  args: JobArguments<Name>,
  { signal, onStep }: JobOptions<Name> = {},
): Promise<Jobs[Name]["value"]> {
  for (let furthest = 0, restarts = 0; ; ) {
    let index = 0;
    try {
      signal?.throwIfAborted();
      for await (const step of stepsOf(unit, name, args)) {
        signal?.throwIfAborted();
        onStep?.(step, index++);
        if (step.is_done) return step.value;
      }
    } catch (error) {
      const isLost = error instanceof ProblemError && error.problem.code === "job_lost";
      if (!isLost || (index <= furthest && ++restarts > MOST_RESTARTS)) throw error;
      furthest = Math.max(furthest, index);
    }
  }
}
