// The explained findings of one folder as plain values, for `check` and the library.
import type { CheckpointSummary, Finding, TrainingSummary } from "#api";
import { scanCheckpoint } from "../checkpoint-health.ts";
import type { Unit } from "../unit.ts";
import { describeCheckpoint } from "./checkpoint-before.ts";
import { type Condition, conditionOf, groupSeries } from "./checkpoint-series.ts";
import {
  byGravity,
  cluesOf,
  type Explanation,
  explain,
  type JudgedTraining,
  type Member,
  verdictOn,
} from "./explanation.ts";

/** A scan reads every byte. A larger checkpoint is named without one. */
const MOST_BYTES_SCANNED = 64e6;

export type FolderContents = {
  /** `unit` is about the training. */
  trainings: readonly { unit: Unit; summary: TrainingSummary }[];
  checkpoints: readonly { unit: Unit; summary: CheckpointSummary }[];
  dumps: readonly Unit[];
  paths: readonly string[];
};

type Saved = Member & { summary: CheckpointSummary };

const memberOf = (unit: Unit, name = unit.name) => ({ unit, name, path: name, origin: "." });

function once<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => made.get(key) ?? (made.set(key, make(key)).get(key) as Value);
}

async function healthOf({ unit, summary }: Saved): Promise<Condition> {
  if (summary.bytes > MOST_BYTES_SCANNED) return "unscanned";
  return conditionOf(await scanCheckpoint(unit).catch(() => undefined));
}

/** Keys with nothing to say are left out. */
function reportOf(run: string, finding: Finding, told?: Explanation<Saved>) {
  const { kind, is_error, lead, began, sound_step, advice } = finding;
  const { first, other } = cluesOf(finding, told?.layer);
  const { config, checkpoint, dump, recording } = told ?? {};
  const path = checkpoint && "path" in checkpoint ? checkpoint.path : "";
  return {
    kind,
    level: is_error ? ("error" as const) : ("warning" as const),
    run,
    tag: lead.spot.metric,
    step: lead.spot.step,
    began: { tag: began.metric, step: began.step, sound_step },
    message: lead.text,
    ...(first.length > 0 && { first_signs: first.map(({ text }) => text) }),
    ...(other.length > 0 && { other_signs: other.map(({ text }) => text) }),
    ...(config && { config_difference: config }),
    ...(checkpoint && {
      checkpoint: {
        ...(checkpoint.outcome === "found"
          ? { name: path, step: checkpoint.step, health: checkpoint.health }
          : { name: null, step: null, health: null }),
        message: describeCheckpoint(checkpoint, path),
      },
    }),
    ...(dump && { dump }),
    ...(recording && { recording }),
    ...(told && advice && { advice }),
  };
}

export type FindingReport = ReturnType<typeof reportOf>;

/** The gravest first. Of several warnings of one kind in a training, only the first is explained. */
export async function reportFindings(folder: FolderContents) {
  const trainings: JudgedTraining[] = [];
  for (const { unit, summary } of folder.trainings) {
    const config = await unit.ask("training.config", {});
    trainings.push({
      ...memberOf(unit, summary.name),
      summary,
      config: new Map(config.entries.map((entry) => [entry.key, entry])),
      found: await unit.ask("training.findings", { purge: true }),
      paths: folder.paths,
    });
  }
  const around = {
    trainings,
    series: groupSeries(
      folder.checkpoints
        .filter(({ summary }) => !summary.looks_like_data)
        .map(({ unit, summary }) => ({ ...memberOf(unit), summary })),
    ),
    dumps: folder.dumps.map((unit) => memberOf(unit)),
    healthOf: once(healthOf),
    verdictOn: once(verdictOn),
  };
  const findings: FindingReport[] = [];
  for (const { training, finding, repeats } of byGravity(trainings)) {
    findings.push(reportOf(training.name, finding, await explain(training, finding, around)));
    findings.push(...repeats.map((repeat) => reportOf(training.name, repeat)));
  }
  return { findings, ...remarksOn(trainings) };
}

/** What is no finding, and must be said all the same. */
export function remarksOn<T extends Pick<JudgedTraining, "name" | "found">>(
  trainings: readonly T[],
) {
  const isUnjudged = ({ found }: T) => !found.could_judge;
  return {
    unjudged: trainings.filter(isUnjudged).map(({ name }) => name),
    unlisted: trainings.reduce((sum, { found }) => sum + found.unlisted, 0),
    routine: trainings.flatMap(({ name, found }) =>
      found.routine.map(({ text, spot }) => ({ run: name, tag: spot.metric, message: text })),
    ),
  };
}
