// Which runs make up one trial. Writers spread a trial over folders in different ways:
//
//   Keras, hp API   trial has the hyperparameters; trial/train and trial/validation have the curves
//   add_hparams     run has the curves; run/1798172449.15 has the hyperparameters and final metrics
//   Lightning       version_0 has both
import type { HparamValue, RunHparams, TagSummary } from "#api";

/** `path` is relative to the folder `origin`, which is itself ".". */
export type TrialRun = {
  id: number;
  origin: string;
  path: string;
  name: string;
  tags: readonly TagSummary[];
  hparams: RunHparams | undefined;
};

export type MetricSource = { run: TrialRun; tag: TagSummary };

export type Trial = {
  /** That of one of its runs. */
  id: number;
  name: string;
  /** The name that add_hparams was given, when the trial is named after the run above. */
  note: string;
  hasFailed: boolean;
  hparams: ReadonlyMap<string, HparamValue>;
  /** Each with its path from the trial, which is empty for the trial's own metrics. */
  members: { run: TrialRun; group: string }[];
};

/** The folders that writers make for the parts of one job. */
const PART = /^(train|training|validation|valid|val|eval|test|metrics|hparams)$/;
const KERAS_PART = /\/(train|validation)$/;
const TIMESTAMP = /^\d{9,}(\.\d+)?$/;

const parentOf = (path: string) =>
  path === "." ? null : path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";
const leafOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const below = (folder: string, path: string) =>
  folder === "." ? path : path.slice(folder.length + 1);
const hasScalars = (run: TrialRun) => run.tags.some((tag) => tag.is_scalar);

const folderNameOf = ({ name, path, origin }: TrialRun) =>
  name.slice(0, -leafOf(path).length - 1) || origin;

function trialOf(run: TrialRun, values = run.hparams?.values ?? []): Trial {
  return {
    id: run.id,
    name: run.name,
    note: "",
    hasFailed: run.hparams?.has_failed ?? false,
    hparams: new Map(values.map((value) => [value.name, value])),
    members: [{ run, group: "" }],
  };
}

function agreedValues([first, ...others]: Trial[]): HparamValue[] {
  return [...(first?.hparams.values() ?? [])].filter(({ name, text }) =>
    others.every((other) => other.hparams.get(name)?.text === text),
  );
}

function trialsOfOrigin(runs: TrialRun[]): Trial[] {
  const byPath = new Map(runs.map((run) => [run.path, run]));
  const trials: Trial[] = [];
  /** The trials that own the runs under a folder. */
  const owners = new Map<string, Trial>();
  const sessionsIn = new Map<string, Trial[]>();
  const mixedFolders = new Set(
    runs.filter(({ path }) => !PART.test(leafOf(path))).map(({ path }) => parentOf(path)),
  );
  const placed = new Set<TrialRun>();

  for (const run of runs.filter(({ hparams }) => hparams?.is_session)) {
    const trial = trialOf(run);
    trials.push(trial);
    placed.add(run);
    owners.set(run.path, trial);
    const parent = parentOf(run.path);
    if (parent === null) continue;
    if (!sessionsIn.get(parent)?.push(trial)) sessionsIn.set(parent, [trial]);
  }

  for (const [folder, sessions] of sessionsIn) {
    const [trial] = sessions;
    const [session] = trial?.members ?? [];
    if (!trial || !session || owners.has(folder)) continue;
    const parent = byPath.get(folder);
    const leaf = leafOf(session.run.path);
    if (sessions.length === 1 && PART.test(leaf) && !mixedFolders.has(folder)) {
      owners.set(folder, trial);
      session.group = leaf;
      trial.name = folderNameOf(session.run);
    } else if (
      !parent ||
      !(hasScalars(parent) || (sessions.length === 1 && TIMESTAMP.test(leaf)))
    ) {
      continue;
    } else if (sessions.length === 1) {
      // The other runs in the opened folder may be anything, so they stay apart.
      if (folder !== ".") owners.set(folder, trial);
      Object.assign(trial, { id: parent.id, name: parent.name });
      trial.note = TIMESTAMP.test(leaf) ? "" : leaf;
    } else {
      // Curves that several calls share belong to none of them.
      trials.push(trialOf(parent, agreedValues(sessions)));
      placed.add(parent);
      continue;
    }
    if (!parent) continue;
    trial.members.unshift({ run: parent, group: "" });
    placed.add(parent);
  }

  // Keras splits a job without hyperparameters too. Apart, its training run would always win.
  const isKeras = runs.some((run) => run.path.endsWith("/validation"));
  const byDepth = runs
    .filter((run) => !placed.has(run))
    .sort((a, b) => a.path.length - b.path.length);
  for (const run of byDepth) {
    let folder = parentOf(run.path);
    while (folder !== null && !owners.has(folder)) folder = parentOf(folder);
    if (folder === null && isKeras && KERAS_PART.test(run.path) && hasScalars(run)) {
      folder = run.path.replace(KERAS_PART, "");
      const parent = byPath.get(folder);
      const own = parent && trials.find((trial) => trial.id === parent.id);
      const trial = own ?? { ...trialOf(run), name: folderNameOf(run), members: [] };
      if (!own) trials.push(trial);
      owners.set(folder, trial);
    }
    if (folder !== null) owners.get(folder)?.members.push({ run, group: below(folder, run.path) });
    else if (hasScalars(run)) trials.push(trialOf(run));
  }
  return trials;
}

/**
 * A run is in at most one trial. Runs with scalars and no hyperparameters near them are trials
 * too; a run with neither is in none.
 */
export function groupTrials(runs: readonly TrialRun[]): Trial[] {
  const origins = new Map<string, TrialRun[]>();
  for (const run of runs) {
    if (!origins.get(run.origin)?.push(run)) origins.set(run.origin, [run]);
  }
  return [...origins.values()].flatMap(trialsOfOrigin);
}

export function metricName(group: string, tag: string): string {
  const folders = group.split("/").filter((folder) => folder !== "" && folder !== ".");
  return [...folders, tag].join("/");
}

/**
 * A trial's scalars by name, such as "validation/epoch_loss". A final metric of add_hparams whose
 * name a curve has taken is "hparams/NAME".
 */
export function metricsOf(trial: Trial): Map<string, MetricSource> {
  const metrics = new Map<string, MetricSource>();
  for (const { run, group } of trial.members) {
    for (const tag of run.tags) {
      if (!tag.is_scalar) continue;
      let name = group ? `${group}/${tag.tag}` : tag.tag;
      while (metrics.has(name)) name = `${run.hparams?.is_session ? "hparams" : group}/${name}`;
      metrics.set(name, { run, tag });
    }
  }
  return metrics;
}
