// The findings of many trainings in order of gravity, and what the rest of the folder adds to each.
// The Overview, `check` and the library all explain a finding here.
import type { ChartSpot, Clue, Finding, FindingKind, Findings, TrainingSummary } from "#api";
import { formatPlace } from "../format.ts";
import { describeProblem, problemOf } from "../problem.ts";
import type { Unit } from "../unit.ts";
import {
  type CheckpointBefore,
  checkpointBefore,
  type Saved,
  trainerSaves,
} from "./checkpoint-before.ts";
import { stepsOfCurve } from "./checkpoint-places.ts";
import type { Condition } from "./checkpoint-series.ts";
import { type ConfigDifference, configDifference } from "./config-difference.ts";
import { compareNames } from "./natural-order.ts";
import { type Recording, recordingFor } from "./recording.ts";
import { belongingTo, type Located } from "./related.ts";
import type { Settings } from "./trials.ts";

/** In order of gravity. */
export const KIND_TITLES: Record<FindingKind, string> = {
  non_finite: "NaN or Inf",
  diverged: "Diverged",
  collapsed: "Collapsed",
  spike: "Spike",
  overfitting: "Overfitting",
  stall: "Stall",
  restart: "Restart",
};
export const KINDS = Object.keys(KIND_TITLES) as FindingKind[];

/** `repeats` are the further warnings of the same kind in the same training. */
export type Incident<T> = { training: T; finding: Finding; repeats: Finding[] };

/** Errors first, then by kind, then by the training's name. */
export function byGravity<T extends { name: string; found: Findings }>(
  trainings: readonly T[],
): Incident<T>[] {
  const incidents: Incident<T>[] = [];
  for (const training of trainings) {
    for (const finding of training.found.findings) {
      const last = incidents.at(-1);
      const isRepeat =
        last?.training === training && last.finding.kind === finding.kind && !last.finding.is_error;
      if (isRepeat) last.repeats.push(finding);
      else incidents.push({ training, finding, repeats: [] });
    }
  }
  return incidents.sort(
    (a, b) =>
      Number(b.finding.is_error) - Number(a.finding.is_error) ||
      KINDS.indexOf(a.finding.kind) - KINDS.indexOf(b.finding.kind) ||
      compareNames(a.training.name, b.training.name),
  );
}

export type Member = Located & { name: string; unit: Unit };

export type JudgedTraining = Member & {
  summary: TrainingSummary;
  config: Settings;
  found: Findings;
  /** Of every file in its opened folder. */
  paths: readonly string[];
};

export type Surroundings<C extends Member & Saved> = {
  trainings: readonly JudgedTraining[];
  /** Each oldest first. */
  series: readonly (readonly C[])[];
  dumps: readonly Member[];
  healthOf(checkpoint: C): Condition | Promise<Condition>;
  verdictOn(dump: Member): Promise<string>;
};

/** A member is null where the data supports nothing. */
export type Explanation<C> = {
  layer: Clue | null;
  config: ConfigDifference | null;
  checkpoint: CheckpointBefore<C> | null;
  dump: { name: string; verdict: string } | null;
  recording: Recording | null;
};

/** The headline of the dump's verdict with its line of source, or why there is none. */
export async function verdictOn({ unit, name }: Pick<Member, "unit" | "name">): Promise<string> {
  try {
    const { verdict, origin } = await unit.ask("dump.why", {});
    const place = formatPlace(origin?.digest.place ?? null);
    return verdict.headline + (verdict.headline.includes(place) ? "" : ` (${place})`);
  } catch (error) {
    return describeProblem(problemOf(error, name));
  }
}

const layers = new WeakMap<Finding, Promise<Clue | null>>();

/** It reads histograms from the files, so it is asked once. A failed read is among the notices. */
function firstLayerOf({ unit }: JudgedTraining, finding: Finding): Promise<Clue | null> {
  const layer =
    layers.get(finding) ??
    unit.ask("training.first_layer", { step: finding.lead.spot.step }).catch(() => null);
  layers.set(finding, layer);
  return layer;
}

async function stepsAt({ unit, summary }: JudgedTraining, spot: ChartSpot) {
  const part = summary.parts.find(({ name }) => name === spot.run);
  const tag = part?.summary.tags.find((one) => one.is_scalar && one.tag === spot.tag);
  return part && tag ? stepsOfCurve(unit.at(part), tag.series, spot.line) : null;
}

async function lastCheckpoint<C extends Member & Saved>(
  training: JudgedTraining,
  { began, sound_step }: Finding,
  { trainings, series, healthOf }: Surroundings<C>,
) {
  // Where steps go back or never move, no step tells what came before.
  if (began.x !== began.step) return null;

  const local = series.filter(([first]) => first?.origin === training.origin);
  const firsts = new Set(
    belongingTo<Located, C>(
      training,
      trainings,
      local.flatMap((one) => one[0] ?? []),
    ),
  );
  const saves = {
    ofTrainer: trainerSaves(training.path, training.paths, local.flat()),
    series: local.filter(([first]) => first && firsts.has(first)),
  };
  return checkpointBefore(
    saves,
    { soundStep: sound_step, steps: await stepsAt(training, began) },
    healthOf,
  );
}

/** `training` is one of `around.trainings`. */
export async function explain<C extends Member & Saved>(
  training: JudgedTraining,
  finding: Finding,
  around: Surroundings<C>,
): Promise<Explanation<C>> {
  const { kind, is_error } = finding;
  const showsTrouble = ({ found }: JudgedTraining) =>
    found.findings.some((other) => other.is_error || other.kind === kind);
  const healthy = around.trainings.filter((one) => one.found.could_judge && !showsTrouble(one));
  const hasNaN = ({ found }: JudgedTraining) =>
    found.findings.some((other) => other.kind === "non_finite");
  const isOfNaN = kind === "non_finite";
  const [dump] = isOfNaN ? belongingTo(training, around.trainings, around.dumps, hasNaN) : [];
  const { summary, unit, config } = training;
  return {
    layer: is_error || kind === "spike" ? await firstLayerOf(training, finding) : null,
    config: kind === "stall" || kind === "restart" ? null : configDifference(training, healthy),
    checkpoint:
      is_error || kind === "overfitting" ? await lastCheckpoint(training, finding, around) : null,
    dump: dump ? { name: dump.name, verdict: await around.verdictOn(dump) } : null,
    recording: isOfNaN && is_error && !dump ? recordingFor(summary, unit.plan.files, config) : null,
  };
}

/** A finding's other sentences: those from before its lead, and the rest. */
export function cluesOf({ clues, leading_clues, lead }: Finding, layer: Clue | null = null) {
  const [first, other] = [clues.slice(0, leading_clues), clues.slice(leading_clues)];
  if (layer) (layer.spot.step < lead.spot.step ? first : other).push(layer);
  return { first, other };
}
