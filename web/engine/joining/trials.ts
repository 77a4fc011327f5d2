// The rows of a comparison. Each training is one, except where the hparams plugin spreads a trial
// over folders that nothing in their files ties together:
//
//   hp API        trial has the hyperparameters; trial/eval and any other folder below have curves
//   by hand       trial/hparams has the hyperparameters; trial/train and trial/test have the curves
//   add_hparams   several calls are a trial each, and the run above them has what they agree on
import type { ConfigEntry, RunHparams, TagSummary } from "#api";

/** By key. */
export type Settings = ReadonlyMap<string, ConfigEntry>;

/** One part of a training. */
export type TrialRun = {
  id: number;
  name: string;
  label: string;
  holdsResults: boolean;
  tags: readonly TagSummary[];
  hparams: RunHparams | undefined;
};

/** `path` is relative to the folder `origin`, which is itself ".". */
export type TrialTraining = {
  id: number;
  origin: string;
  path: string;
  name: string;
  config: Settings;
  parts: TrialRun[];
};

export type MetricSource = { run: TrialRun; tag: TagSummary };

export type Trial = {
  /** That of one of its trainings. */
  id: number;
  name: string;
  /** The name that add_hparams was given, when the trial is named after the run above. */
  note: string;
  hasFailed: boolean;
  hparams: Settings;
  /** Each with the path of its training from the trial, which is empty for the trial's own. */
  members: { run: TrialRun; group: string }[];
};

/** The folders that people make for the parts of one job. */
const PART = /^(train|training|validation|valid|val|eval|test|metrics|hparams)$/;
const TIMESTAMP = /^\d{9,}(\.\d+)?$/;

const parentOf = (path: string) =>
  path === "." ? null : path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";
const leafOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const below = (folder: string, path: string) =>
  folder === "." ? path : path.slice(folder.length + 1);

const hasScalars = ({ parts }: TrialTraining) =>
  parts.some(({ tags }) => tags.some((tag) => tag.is_scalar));
const isSession = ({ parts }: TrialTraining) => parts.some(({ hparams }) => hparams?.is_session);
const membersOf = ({ parts }: TrialTraining, group = "") => parts.map((run) => ({ run, group }));

/** Hydra's config serves every run below it. */
function hasOwnConfig({ config }: TrialTraining): boolean {
  for (const { source } of config.values()) if (!source.endsWith(".hydra/config.yaml")) return true;
  return false;
}

const folderNameOf = ({ name, path, origin }: TrialTraining) =>
  name.slice(0, -leafOf(path).length - 1) || origin;

function trialOf(training: TrialTraining): Trial {
  const { id, name, config, parts } = training;
  const label = parts.find(({ holdsResults }) => holdsResults)?.label ?? "";
  return {
    id,
    name,
    note: TIMESTAMP.test(label) ? "" : label,
    hasFailed: parts.some(({ hparams }) => hparams?.has_failed),
    hparams: config,
    members: membersOf(training),
  };
}

function agreedSettings([first, ...others]: TrialTraining[]) {
  return [...(first?.config ?? [])].filter(([key, { text }]) =>
    others.every(({ config }) => config.get(key)?.text === text),
  );
}

function trialsOfOrigin(trainings: TrialTraining[]): Trial[] {
  const trials = new Map(trainings.map((training) => [training, trialOf(training)]));
  const byPath = new Map(trainings.map((training) => [training.path, training]));
  /** The trials that own the trainings under a folder. */
  const owners = new Map<string, Trial>();
  const sessionsIn = new Map<string, TrialTraining[]>();
  for (const [training, trial] of trials) {
    if (!isSession(training)) continue;
    // The other runs in the opened folder may be anything, if only add_hparams was called there.
    const isOwn = training.parts.some((run) => run.hparams?.is_session && !run.holdsResults);
    if (isOwn || training.path !== ".") owners.set(training.path, trial);
    const parent = parentOf(training.path);
    if (parent === null) continue;
    if (!sessionsIn.get(parent)?.push(training)) sessionsIn.set(parent, [training]);
  }

  const mixedFolders = new Set(
    trainings.filter(({ path }) => !PART.test(leafOf(path))).map(({ path }) => parentOf(path)),
  );
  const apart = new Set<TrialTraining>();
  for (const [folder, sessions] of sessionsIn) {
    const [session] = sessions;
    const trial = session && trials.get(session);
    if (!session || !trial || owners.has(folder)) continue;
    const parent = byPath.get(folder);
    if (sessions.length === 1 && !mixedFolders.has(folder)) {
      owners.set(folder, trial);
      trial.name = folderNameOf(session);
      trial.members = membersOf(session, leafOf(session.path));
      if (!parent) continue;
      trial.members.unshift(...membersOf(parent));
      trial.hparams = new Map([...parent.config, ...session.config]);
      trials.delete(parent);
    } else if (sessions.length > 1 && parent && hasScalars(parent)) {
      // Curves that several calls share belong to none of them.
      const hparams = new Map([...agreedSettings(sessions), ...parent.config]);
      trials.set(parent, { ...trialOf(parent), hparams });
      apart.add(parent);
    }
  }

  const isKeras = trainings.some(({ parts }) => parts.some(({ label }) => label === "validation"));
  for (const [training, trial] of trials) {
    if (isSession(training) || hasOwnConfig(training) || apart.has(training)) continue;
    let folder = parentOf(training.path);
    while (folder !== null && !owners.has(folder)) folder = parentOf(folder);
    if (folder !== null) {
      owners.get(folder)?.members.push(...membersOf(training, below(folder, training.path)));
      trials.delete(training);
    } else if (!hasScalars(training) && training.config.size === 0) {
      trials.delete(training);
    } else if (isKeras && training.path.endsWith("/train")) {
      // A job of Keras that has not validated yet shares its columns with those that have.
      trial.members = membersOf(training, "train");
      if (!byPath.has(parentOf(training.path) ?? "")) trial.name = folderNameOf(training);
    }
  }
  return [...trials.values()];
}

/** A training is in one trial, or in none if it has neither scalars nor a config. */
export function groupTrials(trainings: readonly TrialTraining[]): Trial[] {
  const origins = new Map<string, TrialTraining[]>();
  for (const training of trainings) {
    if (!origins.get(training.origin)?.push(training)) origins.set(training.origin, [training]);
  }
  return [...origins.values()].flatMap(trialsOfOrigin);
}

export function metricName(group: string, tag: string): string {
  const folders = group.split("/").filter((folder) => folder !== "" && folder !== ".");
  return [...folders, tag].join("/");
}

/** A trial's scalars by name, such as "validation/epoch_loss". */
export function metricsOf(trial: Trial): Map<string, MetricSource> {
  const metrics = new Map<string, MetricSource>();
  for (const { run, group } of trial.members) {
    for (const tag of run.tags) {
      if (!tag.is_scalar) continue;
      let name = group ? `${group}/${tag.metric}` : tag.metric;
      while (metrics.has(name)) name = `${group || "hparams"}/${name}`;
      metrics.set(name, { run, tag });
    }
  }
  return metrics;
}
