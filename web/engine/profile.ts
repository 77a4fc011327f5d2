// A profile, as the page, the command line and the library put it.
import type { Interval, ProfiledStep, ProfileOutline, StepPart, TimedOp, TimeSplit } from "#api";
import { allocatorsOf } from "./allocations.ts";
import { byCodePoint } from "./joining/logs.ts";
import { type Diagnosis, diagnose } from "./profile-wording.ts";
import type { ProfileUnit } from "./recordings.ts";
import { PARTS, timeIn } from "./step-parts.ts";
import type { Unit } from "./unit.ts";

const PAGE = 2000;

async function allPages<Row>(ask: (skip: number) => Promise<Row[]>): Promise<Row[]> {
  const rows: Row[] = [];
  for (let page = await ask(0); page.length > 0; page = await ask(rows.length)) {
    rows.push(...page);
    if (page.length < PAGE) break;
  }
  return rows;
}

export const allSteps = (unit: Unit): Promise<ProfiledStep[]> =>
  allPages((skip) => unit.ask("profile.steps", { skip, count: PAGE }));

/** By self time. */
export const allOps = (unit: Unit, range_us: Interval | null = null): Promise<TimedOp[]> =>
  allPages(async (skip) => (await unit.ask("profile.ops", { range_us, skip, count: PAGE })).ops);

export type JudgedProfile<Profile extends ProfileUnit = ProfileUnit> = Profile & {
  outline: ProfileOutline;
  diagnosis: Diagnosis;
  /** Ranks that recorded the same steps have one of the same name. */
  firstStep: ProfiledStep | undefined;
};

export async function judgeProfile<Profile extends ProfileUnit>(
  profile: Profile,
): Promise<JudgedProfile<Profile>> {
  const outline = await profile.unit.ask("profile.outline", {});
  const [firstStep] = await profile.unit.ask("profile.steps", { count: 1 });
  return { ...profile, outline, diagnosis: diagnose(outline), firstStep };
}

/** One after another, by name. */
export async function judgeAll<Profile extends ProfileUnit>(profiles: Profile[]) {
  const judged: JudgedProfile<Profile>[] = [];
  for (const profile of profiles) judged.push(await judgeProfile(profile));
  return judged.sort((a, b) => byCodePoint(a.name, b.name));
}

const partsOf = (split: TimeSplit) =>
  Object.fromEntries(PARTS.map((part) => [part, timeIn(split, part)])) as Record<StepPart, number>;

export const stepReport = ({ split, position: _, ...step }: ProfiledStep) => ({
  ...step,
  parts_us: partsOf(split),
});

export function opReport({ count, total_us, self_us, launched_us, is_on_device }: TimedOp) {
  return { count, total_us, self_us, launched_us, is_on_device };
}

/** One entry of `tensorloupe profile --json`. */
export async function profileReport({ unit, name, summary, outline, diagnosis }: JudgedProfile) {
  const { verdict } = outline;
  const { bottleneck, ...words } = diagnosis;
  const [steps, ops, memory] = [
    await allSteps(unit),
    await allOps(unit),
    await unit.ask("profile.memory", {}),
  ];
  return {
    name,
    format: summary.format,
    framework: outline.framework,
    rank: summary.rank,
    bottleneck,
    verdict: words,
    parts_us: partsOf(verdict.counted),
    span_count: outline.span_count,
    steps: steps.map(stepReport),
    gaps: verdict.gaps,
    ops: Object.fromEntries(ops.map((op) => [op.name, opReport(op)])),
    memory: Object.fromEntries(
      allocatorsOf(memory.devices).map(({ name, peak_bytes }) => [name, { peak_bytes }]),
    ),
  };
}
