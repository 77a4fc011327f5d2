import { counted, digitsApart, formatCount, formatNumber } from "../../engine/format.ts";
import { type Criterion, criteriaOf, leadOf } from "../../engine/joining/criteria.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import {
  endsBadly,
  FIGURES,
  type FigureKind,
  type RankedSetting,
  type RankedTrial,
  rankSettings,
  rankTrials,
} from "../../engine/joining/ranking.ts";
import { settingsOf } from "../../engine/joining/seeds.ts";
import { describeProblem } from "../../engine/problem.ts";
import { type Call, type Command, UsageError } from "../command.ts";
import { stepOf, table, warn, writeJson, writeLines } from "../terminal.ts";
import { trialsOf } from "../trials.ts";
import { withUnits } from "../with-units.ts";

/** In a message that lists the metrics. */
const MOST_NAMED = 12;

/** A tag that several parts have, as Keras's epoch_loss, means the most telling of them. */
function criterionOf(criteria: Criterion[], wanted: string | undefined): Criterion {
  const found =
    wanted === undefined
      ? leadOf(criteria)
      : (criteria.find(({ metric }) => metric === wanted) ??
        criteria.find(({ tag }) => tag === wanted));
  if (found) return found;
  const names = criteria.slice(0, MOST_NAMED).map(({ metric }) => metric);
  if (criteria.length > MOST_NAMED)
    names.push(`and ${formatCount(criteria.length - MOST_NAMED)} more`);
  const cause =
    wanted === undefined
      ? "No metric looks like a score or a loss to rank by."
      : `No run has the metric '${wanted}'.`;
  throw new UsageError(`${cause} Give --metric one of ${names.join(", ")}.`);
}

function choiceOf<T extends string>(call: Call, name: string, choices: readonly T[]) {
  const text = call.text(name);
  const choice = choices.find((one) => one === text);
  if (text === undefined || choice) return choice;
  throw new UsageError(`--${name} must be ${choices.join(" or ")}, not '${text}'.`);
}

type Ranking = {
  criterion: Criterion;
  kind: FigureKind;
  runs: RankedTrial[];
  settings: RankedSetting<RankedTrial>[];
  unranked: string[];
};

function headline({ criterion: { metric, goal, isGuess, chosenBy }, kind }: Ranking): string {
  const figure = { best: "best value", last: "last value", tail: "mean of the last points" }[kind];
  const chooser = chosenBy ? `, which the config's ${chosenBy} names` : "";
  const direction = `${goal === "min" ? "Lower" : "Higher"} is better`;
  const doubt = isGuess ? ": that is a guess, and --goal max turns it round" : "";
  return `Ranked by the ${figure} of ${metric}${chooser}. ${direction}${doubt}.`;
}

function endingOf({ stats }: RankedTrial): string {
  if (stats.is_dead) return "died: its loss fell to exactly 0";
  return endsBadly(stats) ? `ends in ${formatNumber(stats.last?.value ?? Number.NaN)}` : "";
}

function runLines(runs: RankedTrial[]): string[] {
  const digits = digitsApart(
    runs.map(({ value }) => value),
    5,
  );
  const rows = runs.map((run) => {
    const step = stepOf(run.step) ?? "";
    const place = typeof step === "number" ? formatCount(step) : step;
    return [run.trial.name, formatNumber(run.value, digits), place, endingOf(run)];
  });
  return table([["run", "value", "at step", ""], ...rows], "lrrl");
}

function settingLines(settings: Ranking["settings"]): string[] {
  if (settings.length === 0) return [];
  const digits = digitsApart(
    settings.map(({ mean }) => mean),
    5,
  );
  const rows = settings.map(({ name, mean, error, seeds }) => {
    const broken = seeds.filter(({ stats }) => endsBadly(stats)).length;
    return [
      ...[name, formatNumber(mean, digits), Number.isNaN(error) ? "" : formatNumber(error, 2)],
      ...[formatCount(seeds.length), broken > 0 ? `${formatCount(broken)} broke down` : ""],
    ];
  });
  return ["", ...table([["setting", "mean", "standard error", "seeds", ""], ...rows], "lrrrl")];
}

function rankingLines(ranking: Ranking): string[] {
  const { runs, settings, unranked } = ranking;
  const without = `${counted(unranked.length, "run")} without a value: ${unranked.join(", ")}`;
  return [
    headline(ranking),
    ...runLines(runs),
    ...settingLines(settings),
    ...(unranked.length > 0 ? ["", without] : []),
  ];
}

function rankingJson({ criterion, kind, runs, settings, unranked }: Ranking) {
  return {
    metric: criterion.metric,
    goal: criterion.goal,
    goal_is_guess: criterion.isGuess,
    chosen_by: criterion.chosenBy,
    by: kind,
    runs: runs.map(({ trial, value, step, stats }) => ({
      name: trial.name,
      value,
      step: stepOf(step),
      ...(endsBadly(stats) && { broke_down: true }),
    })),
    settings: settings.map(({ name, mean, error, seeds }) => ({
      name,
      mean,
      standard_error: Number.isNaN(error) ? null : error,
      runs: seeds.map(({ trial }) => trial.name),
    })),
    unranked,
  };
}

export const command: Command = {
  operands: ["PATH"],
  options: { metric: "text", goal: "text", by: "text", json: "flag" },
  usage: [
    [
      "best PATH [--metric TAG] [--goal min|max] [--by best|last|tail] [--json]",
      "The trainings in order of a metric, and their settings over seeds.",
    ],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const goal = choiceOf(call, "goal", ["min", "max"] as const);
    const kind = choiceOf(call, "by", FIGURES) ?? "best";
    const ifNone = "no event file or text log was read.";
    return withUnits({ path, kinds: ["run"], ifNone }, async (loaded) => {
      const { trials, unitOf, problems } = await trialsOf(loaded);
      for (const problem of problems) warn(describeProblem(problem));
      const criteria = criteriaOf(trials);
      const [unit] = loaded.units;
      if (!unit || criteria.length === 0) {
        warn(`${path}: no run has a scalar to rank by.`);
        return 1;
      }
      const usual = criterionOf(criteria, call.text("metric"));
      const criterion = goal ? { ...usual, goal, isGuess: false } : usual;
      const runs = await rankTrials(trials, criterion, { unitOf, kind, purge: true });
      const settings = await rankSettings(runs, settingsOf(trials).names, criterion.goal, unit);
      const ranked = new Set(runs.map(({ trial }) => trial));
      const ranking: Ranking = {
        criterion,
        kind,
        runs,
        settings: settings.some(({ seeds }) => seeds.length > 1) ? settings : [],
        unranked: trials.flatMap((one) => (ranked.has(one) ? [] : one.name)).sort(compareNames),
      };
      await (call.flag("json")
        ? writeJson(rankingJson(ranking))
        : writeLines(rankingLines(ranking)));
      return 0;
    });
  },
};
