// The metric by which a trainer was told to keep its best model.
import type { Goal } from "#api";
import type { Trial } from "./trials.ts";

export type TrainersChoice = { key: string; metric: string; goal: Goal | null };

type Texts = ReadonlyMap<string, { text: string; json?: string }>;

/** The last part of a key that names a metric, with that of the key beside it that has its direction. */
const NAMING_KEYS = [
  ["metric_for_best_model", "greater_is_better"], // Hugging Face
  ["monitor", "mode"], // Lightning and Keras
  ["checkpoint_score_attribute", "checkpoint_score_order"], // Ray
  ["metric", "mode"], // Ray Tune
] as const;

const GOALS = new Map<string, Goal>([
  ["min", "min"],
  ["max", "max"],
  ["false", "min"],
  ["true", "max"],
]);

/** As they are logged, where "accuracy" is "eval/accuracy" and "val_loss" "validation/epoch_loss". */
function spellingsOf(name: string, keyEnd: string): string[] {
  if (keyEnd === "metric_for_best_model") return [`eval/${name.replace(/^eval_/, "")}`, name];
  const keras = name.startsWith("val_")
    ? `validation/epoch_${name.slice(4)}`
    : `train/epoch_${name}`;
  return [`${name}_epoch`, name, `ray/tune/${name}`, keras];
}

/** LightningCLI keeps its callbacks in a list, which a config holds as one value. */
function callbackTexts(key: string, json = ""): [string, { text: string }][] {
  try {
    const callbacks: { class_path?: unknown; _target_?: unknown; init_args?: object }[] =
      JSON.parse(json);
    return callbacks.flatMap((callback) => {
      const kind = String(callback.class_path ?? callback._target_)
        .split(".")
        .at(-1);
      return Object.entries(callback.init_args ?? callback).map(
        ([name, value]): [string, { text: string }] => [
          `${key}.${kind}.${name}`,
          { text: String(value) },
        ],
      );
    });
  } catch {
    return [];
  }
}

const NAMING = new RegExp(`(?:^|\\.)(${NAMING_KEYS.map(([end]) => end).join("|")}|callbacks)$`);

function choicesIn(config: Texts, exists: (metric: string) => boolean): TrainersChoice[] {
  return [...config].flatMap(([key, { text, json }]) => {
    const end = NAMING.exec(key)?.[1];
    // What a scheduler watches only sets the learning rate.
    if (!end || /schedul|plateau/i.test(key)) return [];
    if (end === "callbacks") return choicesIn(new Map(callbackTexts(key, json)), exists);
    const beside = key.slice(0, -end.length) + NAMING_KEYS.find(([one]) => one === end)?.[1];
    const goal = GOALS.get(config.get(beside)?.text.toLowerCase() ?? "") ?? null;
    const metric = spellingsOf(text, end).find(exists);
    // Without a mode, "metric" may be anything, such as a distance.
    return metric && (goal || end !== "metric") ? [{ key, metric, goal }] : [];
  });
}

/** That of most trials. What keeps checkpoints counts before what stops early. */
export function trainersChoiceOf(
  trials: readonly Trial[],
  exists: (metric: string) => boolean,
): TrainersChoice | undefined {
  const votes = new Map<string, { choice: TrainersChoice; count: number }>();
  for (const { hparams } of trials) {
    const choices = choicesIn(hparams, exists);
    const choice = choices.find(({ key }) => !/early/i.test(key)) ?? choices[0];
    if (!choice) continue;
    const name = `${choice.goal} ${choice.metric}`;
    votes.set(name, { choice, count: (votes.get(name)?.count ?? 0) + 1 });
  }
  return [...votes].sort(([a, x], [b, y]) => y.count - x.count || (a < b ? -1 : 1))[0]?.[1].choice;
}
