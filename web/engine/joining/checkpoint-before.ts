// The last checkpoint that a training saved before its trouble began.
import { formatCount } from "../format.ts";

import { type ChartSteps, placesOnChart } from "./checkpoint-places.ts";
import { type Condition, type Placed as InSeries, milestonesOf } from "./checkpoint-series.ts";

export type Saved = InSeries & { path: string };

/** `checkpoint` is absent for a folder of Hugging Face's whose weights were not read. */
export type Save<C> = { path: string; checkpoint: C | undefined };

type Placed<C> = Save<C> & { step: number };

/** Where the curve that first shows the trouble was last sound, if ever, and its steps, if they are in order. */
export type Course = { soundStep: number | null; steps: ChartSteps | null };

export type CheckpointBefore<C> =
  | ({ outcome: "found"; health: Exclude<Condition, "bad"> } & Placed<C>)
  /** `path` is that of the earliest. */
  | ({ outcome: "all_later" | "all_bad"; soundStep: number | null } & Placed<C>)
  | { outcome: "unplaced" };

const TRAINER_FILE = /^(checkpoint-(\d+))\/trainer_state\.json$/;

/** The number of a folder `checkpoint-N` in a Trainer's output is the step of all its curves. */
export function trainerSaves<C extends { path: string }>(
  folder: string,
  paths: readonly string[],
  checkpoints: readonly C[],
): Placed<C>[] {
  const prefix = folder === "." ? "" : `${folder}/`;
  const matches = paths.flatMap((path) => {
    const match = path.startsWith(prefix) && TRAINER_FILE.exec(path.slice(prefix.length));
    return match ? [match] : [];
  });
  return matches.map(([, name, step]) => {
    const path = prefix + name;
    const inside = checkpoints.filter((one) => `${one.path}/`.startsWith(`${path}/`));
    const checkpoint = inside.find((one) => /^$|model/.test(one.path.slice(path.length)));
    return { path, step: Number(step), checkpoint };
  });
}

/** Those of a series whose counts agree with the curve's steps. */
function placedSaves<C extends Saved>(series: readonly C[], steps: ChartSteps): Placed<C>[] {
  const places = placesOnChart(milestonesOf(series), steps);
  return series.flatMap((checkpoint, i) => {
    const step = places[i] ?? null;
    return step === null ? [] : { path: checkpoint.path, checkpoint, step };
  });
}

/** Null if the training has no checkpoint. One that is known to be bad is passed over. */
export async function checkpointBefore<C extends Saved>(
  { ofTrainer, series }: { ofTrainer: Placed<C>[]; series: readonly (readonly C[])[] },
  { soundStep, steps }: Course,
  healthOf: (checkpoint: C) => Condition | Promise<Condition>,
): Promise<CheckpointBefore<C> | null> {
  const saves = (
    ofTrainer.length > 0
      ? ofTrainer
      : series.flatMap((one) => (steps ? placedSaves(one, steps) : []))
  ).toSorted((a, b) => b.step - a.step);
  const earliest = saves.at(-1);
  if (!earliest) return series.length > 0 ? { outcome: "unplaced" } : null;
  const before = saves.filter(({ step }) => soundStep !== null && step <= soundStep);
  for (const save of before) {
    const health = save.checkpoint ? await healthOf(save.checkpoint) : "unscanned";
    if (health !== "bad") return { outcome: "found", ...save, health };
  }
  return { outcome: before.length > 0 ? "all_bad" : "all_later", soundStep, ...earliest };
}

const HEALTHS: Record<Exclude<Condition, "bad">, string> = {
  healthy: "A scan found no NaN, Inf or damage in it.",
  unchecked: "A scan found no fault, but could not check every tensor.",
  unscanned: "Its weights have not been scanned.",
};

/** `name` is what to call its path. The sentence about one that was found begins with that. */
export function describeCheckpoint(found: CheckpointBefore<unknown>, name: string): string {
  if (found.outcome === "unplaced")
    return "Unknown: this run's checkpoints do not tell at which steps of this curve they were saved.";
  const step = `step ${formatCount(found.step)}`;
  if (found.outcome === "found") return `${name}, of ${step}. ${HEALTHS[found.health]}`;
  if (found.outcome === "all_bad")
    return "None: a scan found a fault in each one from before it began.";
  const sound =
    found.soundStep === null
      ? "the trouble shows from the first point"
      : `the last sound step is ${formatCount(found.soundStep)}`;
  return `None: ${sound}, and the earliest checkpoint is ${name}, of ${step}.`;
}
