// Peak memory, as the page, the command line and the library put it.
import type {
  BatchFit,
  DeviceReport,
  EstimateNotes,
  StepChoice,
  StepKind,
  StepReport,
  StepSource,
} from "#api";
import { counted, formatBytes, formatCount } from "./format.ts";
import type { Unit } from "./unit.ts";

export const MAX_BATCH = 2 ** 30;

/** A number, or beyond 2^53 its digits. */
type Size = number | string;

export type DevicePeak = {
  peak_bytes: Size;
  live_tensors: { node: string; output_id: number; bytes: Size }[];
};
/** What the device's variables hold, and the most that they and the step's tensors hold together. */
type DeviceTotals = { variable_bytes: number; total_bytes: number };
export type DeviceEstimate = DevicePeak &
  DeviceTotals & { best_case_bytes: number; worst_case_bytes: number };

export type MemoryOptions = {
  /** Estimate from the graph, even if a step was recorded. A batch or a budget implies this. */
  static?: boolean | undefined;
  batch?: number | undefined;
  /** In bytes, for each device. */
  budget?: number | undefined;
};

export type MemoryReport = {
  name: string;
  traces?: Record<string, Record<string, DevicePeak & Partial<DeviceTotals>>>;
  static?: Record<string, DeviceEstimate>;
  estimate?: EstimateNotes & { tag: string | null; batch: number | null };
  budget?: {
    bytes: number /** Null if the graph lacks some sizes, and the rest would fit. */;
    fits: boolean | null;
    largest_batch: number | null;
    /** No larger batch fits, whatever the unknown sizes are. */
    batch_limit: number | null;
    peak_bytes: number;
    covers: StepKind;
    is_lower_bound: boolean;
  } & DeviceTotals;
};

export type Analysis = { choice: StepChoice; source: StepSource; step: StepReport; fit?: BatchFit };

const worstPeak = (step: StepReport): number => step.devices[step.worst_device]?.peak_bytes ?? 0;

/** The device that needs most memory with its variables, which need not have the highest peak. */
export const fullestDevice = ({ devices }: StepReport): DeviceReport | undefined =>
  devices.toSorted((a, b) => b.total_bytes - a.total_bytes)[0];

export const hasVariables = (step: StepReport): boolean =>
  step.devices.some(({ variable_bytes }) => variable_bytes > 0);

/** Whether some sizes are unknown, so that the step may need more than was counted. */
const isLowerBound = (notes: EstimateNotes): boolean =>
  notes.unknown_sizes > 0 || notes.has_unsized_variables;

/** Whether a budget has room for what is known, while some sizes are not. */
export const isUndecided = (step: StepReport, fit: BatchFit): boolean =>
  fit.batch !== null && step.estimate !== null && isLowerBound(step.estimate);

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
  const need = ({ step }: Analysis) =>
    budget === undefined ? worstPeak(step) : (fullestDevice(step)?.total_bytes ?? 0);
  const [estimate] = estimates.sort((a, b) => need(b) - need(a));
  if (!estimate) return traces;
  if (budget !== undefined) {
    estimate.fit = await unit.ask("memory.fit", { source: estimate.source, budget_bytes: budget });
  }
  return [...traces, estimate];
}

/** What `tensorloupe memory --json` says of a run or a model. */
export async function memoryReport(unit: Unit, options: MemoryOptions = {}): Promise<MemoryReport> {
  const report: MemoryReport = { name: unit.name };
  for (const { choice, source, step, fit } of await analyseMemory(unit, options)) {
    const peaks: Record<string, DevicePeak> = JSON.parse(await unit.ask("memory.peaks", source));
    if (!step.estimate) {
      // A run may have no graph, and then nothing is known of its variables.
      for (const { name, variable_bytes, total_bytes } of hasVariables(step) ? step.devices : []) {
        if (Object.hasOwn(peaks, name))
          Object.assign(peaks[name] ?? {}, { variable_bytes, total_bytes });
      }
      report.traces = { ...report.traces, [choice.tag]: peaks };
      continue;
    }
    report.static = Object.fromEntries(
      step.devices.flatMap(
        ({ name, best_case_bytes, worst_case_bytes, variable_bytes, total_bytes }) => {
          const peak = peaks[name];
          const more = { best_case_bytes, worst_case_bytes, variable_bytes, total_bytes };
          return peak ? [[name, { ...peak, ...more }]] : [];
        },
      ),
    );
    report.estimate = {
      tag: choice.origin === "function" ? choice.tag : null,
      batch: hasBatch(step) ? source.batch : null,
      ...step.estimate,
    };
    if (fit && options.budget !== undefined) {
      report.budget = {
        bytes: options.budget,
        fits: isUndecided(step, fit) ? null : fit.batch !== null,
        largest_batch: fit.is_unbounded || isUndecided(step, fit) ? null : fit.batch,
        batch_limit: fit.is_unbounded ? null : (fit.batch ?? 0),
        peak_bytes: fit.peak_bytes,
        variable_bytes: fit.variable_bytes,
        total_bytes: fit.total_bytes,
        covers: step.estimate.kind,
        is_lower_bound: isLowerBound(step.estimate),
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

const STEP_NAMES: Record<StepKind, string> = {
  forward_pass: "forward pass",
  gradients: "forward and backward pass",
  training_step: "training step",
};

/** Why the figures are not those of training. */
const NOT_TRAINING: Record<Exclude<StepKind, "training_step">, string> = {
  forward_pass:
    "The graph has only a forward pass. Training needs more: gradients, optimizer slots and the activations kept for them.",
  gradients:
    "The graph computes gradients but updates no weights. Training also needs the optimizer's slots.",
};

/** Says that something fits only if the graph gives every size, and then names what does. */
export function describeFit(step: StepReport, fit: BatchFit, budget: number): string {
  const notes = step.estimate;
  if (!notes) return "";
  const limit = formatBytes(budget);
  const what = STEP_NAMES[notes.kind];
  const variables =
    fit.variable_bytes > 0 ? `, of which variables hold ${formatBytes(fit.variable_bytes)}` : "";
  const need = `${isLowerBound(notes) ? "at least " : ""}${formatBytes(fit.total_bytes)}${variables}`;
  if (fit.batch === null) {
    return hasBatch(step)
      ? `Not even a batch of 1 fits in ${limit}: the ${what} needs ${need}.`
      : `The ${what} does not fit in ${limit}: it needs ${need}.`;
  }
  const batch = formatCount(fit.batch);
  if (isLowerBound(notes)) {
    const cause = `the graph does not give the sizes of ${notes.has_unsized_variables ? "its weights" : "all tensors"}`;
    return fit.is_unbounded
      ? `It is not known if ${limit} is enough, because ${cause}. The ${what} needs ${need}.`
      : `A batch above ${batch} is too large for ${limit}. The true limit may be lower, because ${cause}. At ${batch} the ${what} needs ${need}.`;
  }
  if (notes.kind === "training_step") {
    return fit.is_unbounded
      ? `The training step fits in ${limit}: it needs ${need}.`
      : `The largest batch that fits in ${limit} is ${batch}: the training step then needs ${need}.`;
  }
  const answer = fit.is_unbounded
    ? `The ${what} alone fits in ${limit}: it needs ${need}.`
    : `The largest batch that fits in ${limit} is ${batch}, for the ${what} alone, which then needs ${need}.`;
  return `${answer} This graph cannot tell what training needs.`;
}

/** What a reader must know to trust an estimate, as sentences. */
export function describeEstimate(notes: EstimateNotes): string[] {
  const { tensors, unknown_sizes, unknown_from, assumed_dtypes, loops, variable_bytes } = notes;
  const all = counted(tensors, "tensor");
  const causes = unknown_from.length > 0 ? ` (lost at ${unknown_from.join(", ")})` : "";
  const sentences = [
    notes.kind !== "training_step" && NOT_TRAINING[notes.kind],
    unknown_sizes === 0
      ? `0 of ${all} have unknown sizes.`
      : `${formatCount(unknown_sizes)} of ${all} ${unknown_sizes === 1 ? "has an unknown size" : "have unknown sizes"}${causes}, so the peak may be too low.`,
    unknown_from.includes("ReadVariableOp")
      ? "The graph lacks the shapes of its variables, which tf.summary.trace_export would store."
      : notes.has_unsized_variables &&
        "The graph lacks the sizes of weights, which are not counted.",
    assumed_dtypes > 0 && `For ${counted(assumed_dtypes, "tensor")}, float32 is assumed.`,
    loops > 0 &&
      `One round is simulated of ${counted(loops, "loop")}, with the lists that it fills at full length.`,
    variable_bytes > 0 &&
      `Variables, with any optimizer slots, hold ${formatBytes(variable_bytes)} all the time. The peak counts them only while they are read; the total and a budget always do.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}

export const NO_BATCH =
  "No input of this graph leaves its first dimension unknown, so the batch size cannot be varied.";
