// Which metric says that one trial is better than another, and in which direction. The page and
// `tensorloupe best` both choose here.
import type { Goal, HparamDeclaration, TagSummary } from "#api";
import { compareNames } from "./natural-order.ts";
import { trainersChoiceOf } from "./trainers-choice.ts";
import { metricName, metricsOf, type Trial } from "./trials.ts";

export type Criterion = {
  /** Its name within a trial, such as "validation/epoch_loss". */
  metric: string;
  tag: string;
  goal: Goal;
  /** Whether neither a config nor the name tells the direction. Whoever shows it must say so. */
  isGuess: boolean;
  /** The key by which the configs choose this metric, such as "metric_for_best_model". */
  chosenBy: string | null;
  /** What an experiment record of the hparams plugin says of it. */
  declaration: HparamDeclaration | undefined;
  /** Whether it may rank the trials unasked. An actor's loss or a counter may not. */
  isFit: boolean;
  isBookkeeping: boolean;
};

const HELD_OUT_FOLDER = /^(val|valid|validation|eval|test)\//;
/** Numbers that steer a training or describe it, and are no outcome of it. */
const NO_OUTCOME =
  /(?<![a-z])(lr|learning.?rate|grads?|gradients?|norm|momentum|epsilon|entropy|kl|clip|scale|min|max|std|len|length)(?![a-z])/i;

// On the scale of TagSummary.merit, where validation adds about 100.
const HELD_OUT_MERIT = 95;
const DECLARED_UNKNOWN_MERIT = 110;
const DECLARED_MERIT = 1000;

function meritOf(metric: string, tag: TagSummary, isDeclared: boolean): number {
  if (tag.merit > 0) {
    // The engine does not know that a trial's folder "eval" belongs to it.
    const isInHeldOut = !tag.is_validation && HELD_OUT_FOLDER.test(metric);
    return tag.merit + (isInHeldOut ? HELD_OUT_MERIT : 0) + (isDeclared ? DECLARED_MERIT : 0);
  }
  // Lightning's hp_metric stays declared only once it has a real value.
  if (tag.tag === "hp_metric") return isDeclared ? DECLARED_UNKNOWN_MERIT : 0;
  if (tag.is_result || tag.section === "bookkeeping" || NO_OUTCOME.test(tag.tag)) return 0;
  return isDeclared ? DECLARED_UNKNOWN_MERIT : tag.is_validation ? 2 : 1;
}

/** By the names of metrics that exist. */
function declarationsOf(trials: readonly Trial[], exists: (metric: string) => boolean) {
  const all = trials.flatMap(({ members }) =>
    members.flatMap(({ run }) => run.hparams?.declared_metrics ?? []),
  );
  const declared = new Map<string, HparamDeclaration>();
  for (const [name, one] of new Map(all.map((one) => [metricName(one.group, one.name), one]))) {
    // A record often forgets that Keras writes its metrics one folder further down.
    const meant = [name, `hparams/${name}`].filter(exists);
    if (meant.length === 0) meant.push(...[`validation/${name}`, `train/${name}`].filter(exists));
    for (const found of meant) declared.set(found, one);
  }
  return declared;
}

/**
 * One for every metric, the most telling first: the trainers' own choice, then by merit among the
 * metrics that most trials have, then among the others.
 */
export function criteriaOf(trials: readonly Trial[]): Criterion[] {
  const metrics = new Map<string, { tag: TagSummary; trialCount: number }>();
  for (const trial of trials) {
    for (const [name, { tag }] of metricsOf(trial)) {
      metrics.set(name, { tag, trialCount: (metrics.get(name)?.trialCount ?? 0) + 1 });
    }
  }
  const exists = (metric: string) => metrics.has(metric);
  const declared = declarationsOf(trials, exists);
  const choice = trainersChoiceOf(trials, exists);
  const weighed = [...metrics].map(([metric, { tag, trialCount }]) => {
    const own = choice?.metric === metric ? choice : undefined;
    const merit = own ? Number.MAX_SAFE_INTEGER : meritOf(metric, tag, declared.has(metric));
    const goal = own?.goal ?? tag.goal;
    const criterion: Criterion = {
      metric,
      tag: tag.tag,
      goal: goal ?? "min",
      isGuess: goal === null,
      chosenBy: own?.key ?? null,
      declaration: declared.get(metric),
      isFit: merit > 0,
      isBookkeeping: merit === 0 && tag.section === "bookkeeping",
    };
    return { criterion, merit, trialCount, isKnown: Boolean(own) || tag.merit > 0 };
  });
  const most = weighed.reduce((n, one) => (one.isKnown ? Math.max(n, one.trialCount) : n), 0);
  const tierOf = ({ criterion, trialCount, isKnown }: (typeof weighed)[number]) => {
    if (!criterion.isFit) return criterion.isBookkeeping ? 0 : 1;
    const isCommon = criterion.chosenBy ? 2 * trialCount >= most : 2 * trialCount > most;
    return (isKnown || criterion.declaration) && isCommon ? 3 : 2;
  };
  return weighed
    .sort(
      (a, b) =>
        tierOf(b) - tierOf(a) ||
        b.merit - a.merit ||
        b.trialCount - a.trialCount ||
        compareNames(a.criterion.metric, b.criterion.metric),
    )
    .map(({ criterion }) => criterion);
}

/** The one that ranks the trials unless the user names another. */
export const leadOf = ([first]: readonly Criterion[]): Criterion | undefined =>
  first?.isFit ? first : undefined;
