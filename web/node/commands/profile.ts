import type { OpPlace, ProfiledStep } from "#api";
import { allocatorsOf } from "../../engine/allocations.ts";
import { counted, formatBytes, formatCount, formatNumber } from "../../engine/format.ts";
import { compareOps, formatChange } from "../../engine/joining/op-comparison.ts";
import { type Ranks, ranksAmong } from "../../engine/joining/ranks.ts";
import { formatMicros } from "../../engine/memory.ts";
import { shortOp } from "../../engine/op-names.ts";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { allSteps, type JudgedProfile, judgeAll, profileReport } from "../../engine/profile.ts";
import { PART_TITLES, placeOfGap, STANDING_TITLES } from "../../engine/profile-wording.ts";
import { distinctRecordings, isTrace } from "../../engine/recordings.ts";
import { PARTS } from "../../engine/step-parts.ts";
import { type Command, UsageError } from "../command.ts";
import type { Loaded } from "../load.ts";
import { table, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

const MOST_STEPS = 12;
const MOST_GAPS = 3;
const HOW_TO_RECORD =
  'To record one, run a few steps inside torch.profiler.profile(on_trace_ready=torch.profiler.tensorboard_trace_handler("logs")), tf.profiler.experimental.Profile("logs") or jax.profiler.trace("logs").';
const PART_HEADER = PARTS.map((part) => PART_TITLES[part].toLowerCase());

const partCells = (parts: number[]) => parts.map((us) => (us > 0 ? formatMicros(us) : "-"));

const section = (title: string, rows: string[][], alignments: string) =>
  rows.length > 1 ? ["", `  ${title}:`, ...table(rows, alignments, "    ")] : [];

/** Of many, the first half and the longest of the others. */
function stepLines(steps: ProfiledStep[]): string[] {
  const longest = steps.slice(MOST_STEPS / 2).sort((a, b) => b.duration_us - a.duration_us);
  const chosen = new Set(longest.slice(0, MOST_STEPS / 2));
  const rows = steps
    .filter((step, i) => i < MOST_STEPS / 2 || chosen.has(step))
    .map(({ name, duration_us, split, standing }) => [
      ...[name, formatMicros(duration_us), ...partCells(split.parts_us)],
      STANDING_TITLES[standing],
    ]);
  const part =
    rows.length < steps.length
      ? ` (the first and the longest of ${formatCount(steps.length)})`
      : "";
  return section(`Steps${part}`, [["step", "time", ...PART_HEADER], ...rows], "lrrrrrrrl");
}

async function opLines({ unit, outline }: JudgedProfile, place: OpPlace, count: number) {
  const { ops, listed } = await unit.ask("profile.ops", { place, count });
  const launches = place === "host" && outline.verdict.devices.length > 0;
  const rows = ops.map((op) => [
    ...[formatMicros(op.self_us), formatMicros(op.total_us)],
    ...(launches ? partCells([op.launched_us]) : []),
    ...[formatCount(op.count), shortOp(op.name)],
  ]);
  const header = ["self", "total", ...(launches ? ["launched"] : []), "calls", "name"];
  const part = listed > ops.length ? ` (${ops.length} of ${formatCount(listed)})` : "";
  const title = `${place === "host" ? "Ops" : "Kernels and copies"} by self time${part}`;
  return section(title, [header, ...rows], "l".padStart(header.length, "r"));
}

async function profileLines(profile: JudgedProfile, top: number): Promise<string[]> {
  const { unit, name, outline, diagnosis } = profile;
  const gaps = outline.verdict.gaps
    .slice(0, MOST_GAPS)
    .map((gap) => [formatMicros(gap.duration_us), gap.step, placeOfGap(gap)]);
  const peaks = allocatorsOf((await unit.ask("profile.memory", {})).devices).map(
    ({ name, peak_bytes }) => `${formatBytes(peak_bytes)} on ${name}`,
  );
  return [
    `Profile ${name}: ${counted(outline.span_count, "span")}`,
    `  ${diagnosis.headline}.`,
    ...diagnosis.evidence.map((line) => `    ${line}`),
    ...diagnosis.advice.map((line) => `  What to try: ${line}`),
    ...stepLines(await allSteps(unit)),
    ...(await opLines(profile, "device", top)),
    ...(await opLines(profile, "host", top)),
    ...section("Longest gaps", [["length", "step", "the host was"], ...gaps], "rll"),
    ...(peaks.length > 0 ? ["", `  Peak memory: ${peaks.join(", ")}.`] : []),
    "",
  ];
}

function rankLines({ ranks, message }: Ranks<JudgedProfile>): string[] {
  const rows = ranks.map(({ label, step_us, parts_us, collective_us, profile }) => [
    ...[label, ...partCells([step_us, ...parts_us, collective_us])],
    profile.name,
  ]);
  const header = ["rank", "step", ...PART_HEADER, "in collectives", "file"];
  return [`Ranks: ${message}`, ...table([header, ...rows], "lrrrrrrrrl"), ""];
}

function tracesIn(loaded: Loaded, path: string): Promise<JudgedProfile[]> {
  const traces = loaded.summarised("profile").filter(isTrace);
  if (traces.length === 0) {
    const message = "it has only memory snapshots, which 'tensorloupe memory' reads.";
    throw new ProblemError(makeProblem("nothing_found", path, message));
  }
  return judgeAll(traces);
}

const withProfiles = (
  path: string,
  use: (all: JudgedProfile[]) => Promise<number> | Promise<void>,
) =>
  withUnits(
    {
      path,
      kinds: ["profile"],
      ifNone: `no profile was read. ${HOW_TO_RECORD}`,
      quiet: ["not_a_log", "not_searched"],
    },
    async (loaded) => (await use(await tracesIn(loaded, path))) ?? 0,
  );

async function report(all: JudgedProfile[], isJson: boolean, top: number): Promise<void> {
  const recordings = distinctRecordings(all);
  const jobs = ranksAmong(recordings);
  if (isJson) {
    const profiles = [];
    for (const profile of all) profiles.push(await profileReport(profile));
    const ranks = jobs.map(({ ranks, straggler, message }) => ({
      profiles: ranks.map(({ profile }) => profile.name),
      straggler: straggler?.profile.name ?? null,
      message,
    }));
    return writeJson({ profiles, ranks });
  }
  const lines: string[] = [];
  for (const profile of recordings) lines.push(...(await profileLines(profile, top)));
  await writeLines([...lines, ...jobs.flatMap(rankLines)].slice(0, -1));
}

function onlyOne(all: JudgedProfile[], path: string): JudgedProfile {
  const [only, ...others] = distinctRecordings(all);
  if (only && others.length === 0) return only;
  const message = `holds ${counted(others.length + 1, "profile")}. To compare, name one file, such as ${only?.name}.`;
  throw new ProblemError(makeProblem("ambiguous", path, message));
}

async function compare(before: JudgedProfile, after: JudgedProfile, isJson: boolean, top: number) {
  const comparison = await compareOps(before, after);
  if (isJson) return writeJson({ before: before.name, after: after.name, ...comparison });
  const rows = comparison.ops
    .slice(0, top)
    .map((op) => [
      ...[formatChange(op.change_us), ...partCells([op.before.self_us, op.after.self_us])],
      ...[
        `${formatNumber(op.before.count, 3)} → ${formatNumber(op.after.count, 3)}`,
        shortOp(op.name),
      ],
    ]);
  const title = `Self time${comparison.is_per_step ? " in a step" : ""}, by its change`;
  await writeLines([
    comparison.message,
    `  Before: ${before.diagnosis.headline}.`,
    `  After: ${after.diagnosis.headline}.`,
    ...section(title, [["change", "before", "after", "calls", "name"], ...rows], "rrrrl"),
  ]);
}

export const command: Command = {
  operands: ["PATH"],
  options: { json: "flag", top: "text", against: "text" },
  usage: [
    [
      "profile PATH [--top N] [--json]",
      "Why a step is slow, from PyTorch's, TensorFlow's or JAX's profiler.",
    ],
    ["profile PATH --against EARLIER [--top N] [--json]", "Two profiles, op by op."],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const [isJson, earlier, topText = "10"] = [
      call.flag("json"),
      call.text("against"),
      call.text("top"),
    ];
    const top = /^\d{1,4}$/.test(topText) ? Number(topText) : 0;
    if (top < 1 || top > 2000)
      throw new UsageError(`--top must be a whole number from 1 to 2,000, not '${topText}'.`);
    if (earlier === undefined) return withProfiles(path, (all) => report(all, isJson, top));
    return withProfiles(earlier, (old) =>
      withProfiles(path, (now) => compare(onlyOne(old, earlier), onlyOne(now, path), isJson, top)),
    );
  },
};
