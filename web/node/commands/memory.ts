import type { AliveTensor, UnitKind } from "#api";
import {
  aliveRows,
  allocationReport,
  allocatorsOf,
  describeAllocator,
  usualKeyOf,
} from "../../engine/allocations.ts";
import { formatBytes, formatCount, formatShape } from "../../engine/format.ts";
import {
  type Analysis,
  analyseMemory,
  describeEstimate,
  describeFit,
  formatMicros,
  hasBatch,
  hasVariables,
  MAX_BATCH,
  type MemoryOptions,
  type MemoryReport,
  memoryReport,
  NO_BATCH,
  parseBatch,
  parseBytes,
  shortDevice,
} from "../../engine/memory.ts";
import { describeProblem, makeProblem, ProblemError, problemOf } from "../../engine/problem.ts";
import { distinctRecordings, type ProfileUnit } from "../../engine/recordings.ts";
import type { Unit } from "../../engine/unit.ts";
import { type Call, type Command, UsageError } from "../command.ts";
import { table, warn, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

function optionsOf(call: Call): MemoryOptions {
  const number = (name: string, parse: (text: string) => number | null, expected: string) => {
    const text = call.text(name);
    const value = text === undefined ? undefined : parse(text);
    if (value === null) throw new UsageError(`--${name} must be ${expected}, not '${text}'.`);
    return value;
  };
  return {
    static: call.flag("static"),
    batch: number("batch", parseBatch, `a whole number from 1 to ${formatCount(MAX_BATCH)}`),
    budget: number("budget", parseBytes, "a size such as 16GB or 512MiB"),
  };
}

function tensorTable(title: string, tensors: AliveTensor[], total: number): string[] {
  if (total === 0) return [];
  const rows = tensors.map(({ producer, slot, bytes, dtype, shape, keeper, idle_us }) => [
    formatBytes(bytes),
    `${producer.name}:${slot}`,
    `${dtype} ${formatShape(shape?.map((extent) => (extent < 0 ? "?" : extent)) ?? ["..."])}`,
    idle_us > 0 ? formatMicros(idle_us) : "",
    keeper?.name ?? "",
  ]);
  const part = total > rows.length ? ` (${rows.length} of ${formatCount(total)})` : "";
  const header = ["size", "tensor", "type", "idle", "kept for"];
  return ["", `  ${title}${part}:`, ...table([header, ...rows], "rllrl", "    ")];
}

async function stepLines(unit: Unit, analysis: Analysis, options: MemoryOptions) {
  const { choice, source, step, fit } = analysis;
  if (step.ops === 0) return [];
  const from = choice.origin === "function" ? `the graph of '${choice.tag}'` : "the graph";
  const title = step.estimate
    ? `estimate from ${from}${hasBatch(step) ? `, for a batch of ${formatCount(source.batch)}` : ""}`
    : `recorded step '${choice.tag}', ${formatMicros(step.duration_us)}`;
  const devices = step.devices.filter(({ is_channel }) => !is_channel);
  const rows = devices.map((device) => [
    shortDevice(device.name),
    formatBytes(device.peak_bytes),
    ...(hasVariables(step) ? [device.variable_bytes, device.total_bytes] : []).map(formatBytes),
    ...[device.best_case_bytes, device.worst_case_bytes].map(formatBytes),
    formatMicros(device.peak_us),
  ]);
  const totals = hasVariables(step) ? ["variables", "total"] : [];
  const header = ["device", "peak", ...totals, "best case", "worst case", "peak at"];
  const worst = shortDevice(step.devices[step.worst_device]?.name ?? "");
  const ask = (only_idle: boolean, count: number) =>
    unit.ask("memory.instant", { source, at: { device: step.worst_device, only_idle, count } });
  const [alive, idle] = [await ask(false, 10), await ask(true, 5)];
  const isVaried = options.batch !== undefined || fit;
  const notes = [
    ...(step.estimate ? describeEstimate(step.estimate) : []),
    ...(step.ops_in_graph === 0
      ? ["The run has no graph of these ops, so no consumer counts."]
      : []),
    ...(isVaried && !hasBatch(step) ? [NO_BATCH] : []),
    ...(fit && options.budget ? [describeFit(step, fit, options.budget)] : []),
  ];
  return [
    `${unit.plan.kind === "run" ? "Run" : "Model"} ${unit.name}: ${title}`,
    ...table([header, ...rows], "l".padEnd(header.length, "r")),
    ...tensorTable(`Alive at the peak of ${worst}`, alive.tensors, alive.listed),
    ...tensorTable("Large and idle then, to swap or recompute", idle.tensors, idle.listed),
    ...(notes.length > 0 ? ["", ...notes.map((note) => `  ${note}`)] : []),
    "",
  ];
}

const MOST_GROUPS = 10;

async function allocationLines({ unit, name, summary }: ProfileUnit): Promise<string[]> {
  const lines: string[] = [];
  const key = usualKeyOf(summary);
  for (const device of allocatorsOf((await unit.ask("profile.memory", {})).devices)) {
    const alive = await unit.ask("profile.alive", { device: device.id, key, count: MOST_GROUPS });
    const rows = aliveRows(alive, key).map(({ bytes, title }, i) => [
      formatBytes(bytes),
      alive.groups[i] ? formatCount(alive.groups[i].count) : "",
      title,
    ]);
    const part =
      alive.group_count > MOST_GROUPS
        ? ` (${MOST_GROUPS} of ${formatCount(alive.group_count)})`
        : "";
    const header = ["size", "blocks", `alive then, by ${key}${part}`];
    lines.push(
      `Profile ${name}: peak ${formatBytes(device.peak_bytes)} on ${device.name}`,
      ...describeAllocator(device, summary).map((note) => `  ${note}`),
      ...(rows.length > 0 ? table([header, ...rows], "rrl", "    ") : []),
      "",
    );
  }
  return lines;
}

const HOW_TO_RECORD =
  "To record a real step, use torch.profiler.profile(profile_memory=True) or tf.profiler.experimental.Profile.";

const HOW_TO_LOG_A_GRAPH =
  "For an estimate, call your tf.function between tf.summary.trace_on() and tf.summary.trace_export(), or name a SavedModel.";

/** A real step comes before an estimate. */
async function report(
  recorded: ProfileUnit[],
  units: Unit[],
  options: MemoryOptions,
  json: boolean,
): Promise<number> {
  const runs: MemoryReport[] = [];
  const lines: string[] = [];
  const profiles = [];
  for (const profile of recorded) {
    if (json) profiles.push(await allocationReport(profile));
    else lines.push(...(await allocationLines(profile)));
  }
  let failures = 0;
  let withNothing = 0;
  for (const unit of units) {
    try {
      if (json) {
        runs.push(await memoryReport(unit, options));
        continue;
      }
      const before = lines.length;
      for (const analysis of await analyseMemory(unit, options)) {
        lines.push(...(await stepLines(unit, analysis, options)));
      }
      if (lines.length > before || recorded.length > 0) continue;
      lines.push(`${unit.name}: no graph or step to measure.`, "");
      withNothing++;
    } catch (error) {
      warn(describeProblem(problemOf(error, unit.name)));
      failures++;
    }
  }
  if (recorded.length === 0 && withNothing === units.length)
    lines.push(HOW_TO_RECORD, HOW_TO_LOG_A_GRAPH, "");
  const document = { runs, ...(recorded.length > 0 && { profiles }) };
  await (json ? writeJson(document) : writeLines(lines.slice(0, -1)));
  return recorded.length === 0 && failures === units.length ? 1 : 0;
}

export const command: Command = {
  operands: ["PATH"],
  options: { static: "flag", json: "flag", batch: "text", budget: "text" },
  usage: [
    [
      "memory PATH [--static] [--json]",
      "Peak memory, from profiles and recorded steps, or from the graph alone.",
    ],
    [
      "memory PATH [--batch N] [--budget SIZE]",
      "Estimate the peak for a batch size, or the largest batch that fits in SIZE, such as 16GB.",
    ],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const options = optionsOf(call);
    const isEstimate =
      options.static || options.batch !== undefined || options.budget !== undefined;
    const kinds: UnitKind[] = isEstimate ? ["run", "model"] : ["run", "model", "profile"];
    const ifNone = "no run or model was read.";
    return withUnits({ path, kinds, ifNone }, ({ runs, units, summarised }) => {
      const profiles = distinctRecordings(summarised("profile"));
      const recorded = profiles.filter(({ summary }) => summary.memory_events > 0);
      const all = [...runs, ...units.filter(({ plan }) => plan.kind === "model")];
      if (recorded.length + all.length > 0)
        return report(recorded, all, options, call.flag("json"));
      const why =
        profiles.length > 0
          ? "its profiles hold no allocations. PyTorch records them with profile_memory=True, and TensorFlow on a CPU with TF_CPU_ALLOCATOR_USE_BFC=true."
          : `its logs are text, and hold no graph. ${HOW_TO_RECORD} ${HOW_TO_LOG_A_GRAPH}`;
      throw new ProblemError(makeProblem("nothing_found", path, why));
    });
  },
};
