// Peak memory, as the page, the command line and the library put it.
import type { BatchFit, EstimateNotes, StepChoice, StepReport, StepSource } from "#api";
import { counted, formatBytes, formatCount } from "./format.ts";
import type { Unit } from "./unit.ts";

export const MAX_BATCH = 2 ** 30;

/** A number, or beyond 2^53 its digits. */
type Size = number | string;

export type DevicePeak = {
  peak_bytes: Size;
  live_tensors: { node: string; output_id: number; bytes: Size }[];
};
export type DeviceEstimate = DevicePeak & { best_case_bytes: number; worst_case_bytes: number };

export type MemoryOptions = {
  /** Estimate from the graph, even if a step was recorded. A batch or a budget implies this. */
  static?: boolean | undefined;
  batch?: number | undefined;
  /** In bytes, for each device. */
  budget?: number | undefined;
};

export type MemoryReport = {
  name: string;
  traces?: Record<string, Record<string, DevicePeak>>;
  static?: Record<string, DeviceEstimate>;
  estimate?: EstimateNotes & { tag: string | null; batch: number | null };
  budget?: { bytes: number; fits: boolean; largest_batch: number | null; peak_bytes: number };
};

export type Analysis = { choice: StepChoice; source: StepSource; step: StepReport; fit?: BatchFit };

const worstPeak = (step: StepReport): number => step.devices[step.worst_device]?.peak_bytes ?? 0;

/** The recorded steps of a run or, if there are none or it is asked for, its one estimate. */
export async function analyseMemory(unit: Unit, options: MemoryOptions = {}): Promise<Analysis[]> {
  const { batch = 1, budget } = options;
  const analyse = async (choices: StepChoice[]) => {
    const all: Analysis[] = [];
    for (const choice of choices) {
      const source = { origin: choice.origin, series: choice.series, batch };
      all.push({ choice, source, step: await unit.ask("memory.step", source) });
    }
    return all;
  };
  const choices = await unit.ask("memory.choices", {});
  const isStatic = options.static || options.batch !== undefined || budget !== undefined;
  const traces = await analyse(choices.filter(({ origin }) => origin === "trace" && !isStatic));
  if (traces.some(({ step }) => step.ops > 0)) return traces;

  // Of several graphs, the one that needs most memory is the one that runs out of it.
  const estimates = await analyse(choices.filter(({ origin }) => origin !== "trace"));
  const [estimate] = estimates.sort((a, b) => worstPeak(b.step) - worstPeak(a.step));
  if (!estimate) return traces;
  if (budget !== undefined) {
    estimate.fit = await unit.ask("memory.fit", { source: estimate.source, budget_bytes: budget });
  }
  return [...traces, estimate];
}

/** What `tensorloupe memory --json` says of a run or a model. */
export async function memoryReport(unit: Unit, options: MemoryOptions = {}): Promise<MemoryReport> {
  const report: MemoryReport = { name: unit.plan.name };
  for (const { choice, source, step, fit } of await analyseMemory(unit, options)) {
    const peaks: Record<string, DevicePeak> = JSON.parse(await unit.ask("memory.peaks", source));
    if (!step.estimate) {
      report.traces = { ...report.traces, [choice.tag]: peaks };
      continue;
    }
    report.static = Object.fromEntries(
      step.devices.flatMap(({ name, best_case_bytes, worst_case_bytes }) => {
        const peak = peaks[name];
        return peak ? [[name, { ...peak, best_case_bytes, worst_case_bytes }]] : [];
      }),
    );
    report.estimate = {
      tag: choice.origin === "function" ? choice.tag : null,
      batch: hasBatch(step) ? source.batch : null,
      ...step.estimate,
    };
    if (fit && options.budget !== undefined) {
      report.budget = {
        bytes: options.budget,
        fits: fit.batch !== null,
        largest_batch: fit.is_unbounded ? null : fit.batch,
        peak_bytes: fit.peak_bytes,
      };
    }
  }
  return report;
}

export const hasBatch = (step: StepReport): boolean =>
  (step.estimate?.batched_inputs.length ?? 0) > 0;

/** From "16GB", "11.5 GiB" or a plain number of bytes. Null for anything else. */
export function parseBytes(text: string): number | null {
  const [, number, prefix = "", binary] =
    /^\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i)?)?b?\s*$/i.exec(text) ?? [];
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Math.round(Number(number) * (binary ? 1024 : 1000) ** power);
  return Number.isSafeInteger(bytes) && bytes > 0 ? bytes : null;
}

export function parseBatch(text: string): number | null {
  const batch = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  return batch >= 1 && batch <= MAX_BATCH ? batch : null;
}

export function formatMicros(us: number): string {
  if (us < 1000) return `${Number(us.toFixed(1))} µs`;
  return us < 1e6
    ? `${Number((us / 1e3).toPrecision(3))} ms`
    : `${Number((us / 1e6).toFixed(2))} s`;
}

/** Leaves out what every device of one machine has in its name. */
export const shortDevice = (name: string): string =>
  name.replace(/\/job[:_]localhost\/replica[:_]0\/task[:_]0\/|(?<=^|\/)\/?device[:_]/g, "") ||
  "unnamed device";

export function describeFit(step: StepReport, fit: BatchFit, budget: number): string {
  const [limit, peak] = [formatBytes(budget), formatBytes(fit.peak_bytes)];
  if (fit.batch === null) {
    const what = hasBatch(step) ? "Not even a batch of 1 fits" : "The step does not fit";
    return `${what} in ${limit}: it needs ${peak}.`;
  }
  if (fit.is_unbounded) return `The step fits in ${limit}, with a peak of ${peak}.`;
  return `The largest batch that fits in ${limit} is ${formatCount(fit.batch)}, with a peak of ${peak}.`;
}

/** What a reader must know to trust an estimate, as sentences. */
export function describeEstimate(notes: EstimateNotes): string[] {
  const { tensors, unknown_sizes, unknown_from, assumed_dtypes, loops, variable_bytes } = notes;
  const all = counted(tensors, "tensor");
  const causes = unknown_from.length > 0 ? ` (lost at ${unknown_from.join(", ")})` : "";
  const sentences = [
    unknown_sizes === 0
      ? `0 of ${all} have unknown sizes.`
      : `${formatCount(unknown_sizes)} of ${all} ${unknown_sizes === 1 ? "has an unknown size" : "have unknown sizes"}${causes}, so the peak may be too low.`,
    unknown_from.includes("ReadVariableOp") &&
      "The graph lacks the shapes of its variables, which tf.summary.trace_export would store.",
    assumed_dtypes > 0 && `For ${counted(assumed_dtypes, "tensor")}, float32 is assumed.`,
    loops > 0 &&
      `One round is simulated of ${counted(loops, "loop")}, with the lists that it fills at full length.`,
    variable_bytes > 0 &&
      `Variables hold ${formatBytes(variable_bytes)} all the time, but count only while they are read.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}

export const NO_BATCH =
  "No input of this graph leaves its first dimension unknown, so the batch size cannot be varied.";
