// Two profiles, op by op. They may lie in different engines.
import { formatMicros } from "../memory.ts";
import { allOps, type JudgedProfile } from "../profile.ts";
import { formatShare } from "../profile-wording.ts";
import { totalOf } from "../step-parts.ts";

export type OpSide = { count: number; self_us: number };

export type ComparedOp = { name: string; before: OpSide; after: OpSide; change_us: number };

export type OpComparison = {
  /** Whether counts and times are of one step on average, which needs steps in both. */
  is_per_step: boolean;
  message: string;
  /** By the size of their change in self time. */
  ops: ComparedOp[];
};

const ABSENT: OpSide = { count: 0, self_us: 0 };

/** Only from the first step that counts to the last, so that no warm-up is spread over the others. */
async function sidesOf({ unit, outline: { verdict } }: JudgedProfile, isPerStep: boolean) {
  const steps = isPerStep ? verdict.counted_steps : 1;
  const ops = await allOps(unit, isPerStep ? verdict.counted_range_us : null);
  return new Map(
    ops.map(({ name, count, self_us }) => [
      name,
      { count: count / steps, self_us: self_us / steps },
    ]),
  );
}

export async function compareOps(a: JudgedProfile, b: JudgedProfile): Promise<OpComparison> {
  const is_per_step = [a, b].every(({ outline }) => outline.verdict.counted_steps > 0);
  const [old, now] = [await sidesOf(a, is_per_step), await sidesOf(b, is_per_step)];
  const ops = [...new Set([...old.keys(), ...now.keys()])].map((name) => {
    const [before, after] = [old.get(name) ?? ABSENT, now.get(name) ?? ABSENT];
    return { name, before, after, change_us: after.self_us - before.self_us };
  });
  ops.sort((x, y) => Math.abs(y.change_us) - Math.abs(x.change_us));
  const [from = 0, to = 0] = [a, b].map(({ outline: { verdict } }) =>
    is_per_step ? verdict.median_us : totalOf(verdict.counted) + totalOf(verdict.between),
  );
  const change =
    from > 0 && to !== from
      ? `, ${formatShare(Math.abs(to / from - 1))} ${to > from ? "longer" : "shorter"}`
      : "";
  const what = is_per_step ? "The median step" : "Not both have steps. The recording";
  const lacking = [a, b]
    .filter(({ summary }) => !summary.is_whole)
    .map(({ name }) => ` Only a part of ${name} could be read, so its ops' times are too low.`);
  const message = `${what} went from ${formatMicros(from)} to ${formatMicros(to)}${change}.${lacking.join("")}`;
  return { is_per_step, message, ops };
}

export const formatChange = (us: number): string =>
  us === 0 ? "0" : `${us > 0 ? "+" : "−"}${formatMicros(Math.abs(us))}`;
