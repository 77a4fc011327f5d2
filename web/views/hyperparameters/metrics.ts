// Guesses, from a metric's name, whether it matters and which way is better.
export type Goal = "min" | "max";

const LOWER =
  /\b(loss(es)?|err(ors?)?|r?ms[el]+|mae|mape|nll|crossentropy|perplexity|ppl|[wc]er|fid|regret)\b/;
const HIGHER = new RegExp(
  `\\b(${[
    "acc(uracy)?|auc|auroc|auprc|f1|precision|recall|m?iou|m?ap|dice|top|r2|mcc|kappa|ndcg|mrr",
    "bleu|rouge|meteor|psnr|ssim|exact match|pearsonr?|spearmanr?|correlation|explained variance",
    "rew(ards?)?|returns?|scores?|success|wins?|elbo|fps|throughput|per sec(ond)?",
  ].join("|")})\\d*\\b`,
);
const HELD_OUT = /\b(val|valid|validation|eval|test|dev)\b/;
/** Speeds, and Keras's second copy of each validation metric. */
const SIDELINE = /\b(fps|throughput|per sec(ond)?|vs iterations)\b/;

const wordsOf = (name: string) =>
  name
    .replace(/([a-z]{2})([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, " ");

export function usualGoal(metric: string): Goal {
  const words = wordsOf(metric);
  return HIGHER.test(words) && !LOWER.test(words) ? "max" : "min";
}

function interestOf(metric: string): number {
  const words = wordsOf(metric);
  if (metric === "hp_metric") return -1;
  if (SIDELINE.test(words) || !(LOWER.test(words) || HIGHER.test(words))) return 0;
  return HELD_OUT.test(words) ? 2 : 1;
}

const MOST_DECLARED = 6;
const USUAL_COUNT = 3;

/** The metrics to start with: those that the logs declare, then held-out measures of quality. */
export function usualMetrics(available: readonly string[], declared: readonly string[]): string[] {
  const chosen = declared.slice(0, MOST_DECLARED);
  const others = available
    .filter((name) => !chosen.includes(name))
    .map((name) => ({ name, interest: interestOf(name) }))
    .sort((a, b) => b.interest - a.interest);
  const least = chosen.length > 0 || (others[0]?.interest ?? 0) > 0 ? 1 : 0;
  for (const { name, interest } of others) {
    if (chosen.length < USUAL_COUNT && interest >= least) chosen.push(name);
  }
  return chosen;
}
