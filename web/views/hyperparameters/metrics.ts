// Which metrics to compare runs by, before the user chooses.
import type { TagSummary } from "#api";

/** A tag under its name within a trial, such as "validation/epoch_loss", and how many have it. */
export type Metric = { name: string; trials: number } & Pick<TagSummary, "is_result">;

const HELD_OUT = /(?<![a-z])(val|valid|validation|eval|test|dev)(?![a-z])/;

function interestOf({ name, is_result }: Metric): number {
  if (name === "hp_metric") return -1;
  // Hugging Face's closing mean is too low after a resume, since it divides by every step.
  if (!is_result || name === "train/train_loss") return 0;
  return HELD_OUT.test(name.replace(/([a-z]{2})([A-Z])/g, "$1 $2").toLowerCase()) ? 2 : 1;
}

const MOST_DECLARED = 6;
const USUAL_COUNT = 3;

/** Those that the logs declare, then held-out measures of quality, the most widely logged first. */
export function usualMetrics(available: readonly Metric[], declared: readonly string[]): string[] {
  const chosen = declared.slice(0, MOST_DECLARED);
  const others = available
    .filter(({ name }) => !chosen.includes(name))
    .map((metric) => ({ ...metric, interest: interestOf(metric) }))
    .sort((a, b) => b.interest - a.interest || b.trials - a.trials);
  const least = chosen.length > 0 || (others[0]?.interest ?? 0) > 0 ? 1 : 0;
  for (const { name, interest } of others) {
    if (chosen.length < USUAL_COUNT && interest >= least) chosen.push(name);
  }
  return chosen;
}
