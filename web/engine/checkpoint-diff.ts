// What changed between two checkpoints.
import type { Problem, SpanDifference, TensorMetadata, TensorPairing } from "#api";
import { byKey, scanCheckpoint, shortKey, type Watching } from "./checkpoint-health.ts";
import { bytesOf, compareValues, type ValuePair } from "./checkpoint-values.ts";
import { formatCount, formatShape } from "./format.ts";
import { makeProblem } from "./problem.ts";
import type { Unit } from "./unit.ts";

/** In the order in which they are listed. A tensor has the first that applies. */
export const CHANGES = [
  "unreadable",
  "removed",
  "added",
  "renamed",
  "reshaped",
  "retyped",
  "changed",
  "same",
] as const;
export type Change = (typeof CHANGES)[number];

export type TensorSide = Pick<TensorMetadata, "key" | "dtype" | "shape" | "elements">;

/** Figures are null where the values could not be set against each other. */
export type TensorChange = {
  /** The later key, if it has one. */
  key: string;
  status: Change;
  before: TensorSide | null;
  after: TensorSide | null;
  changed_elements: number | null;
  became_non_finite: number | null;
  became_finite: number | null;
  /** These two cover the elements that are finite on both sides. */
  max_abs_diff: number | null;
  relative_change: number | null;
  problem: Problem | null;
};

export type CheckpointDiff = {
  /** By kind of change; then those that gained NaN or Inf; then the largest relative change. */
  tensors: TensorChange[];
  counts: Record<Change, number>;
};

const sideOf = (tensor: TensorMetadata | null): TensorSide | null =>
  tensor && {
    key: tensor.key,
    dtype: tensor.dtype,
    shape: tensor.shape,
    elements: tensor.elements,
  };

function statusOf({ before, after, method }: TensorPairing, values?: SpanDifference): Change {
  if (!before) return "added";
  if (!after) return "removed";
  if (before.key !== after.key) return "renamed";
  if (formatShape(before.shape) !== formatShape(after.shape)) return "reshaped";
  if (before.dtype !== after.dtype) return "retyped";
  const isSame =
    method === "fingerprints"
      ? before.fingerprint === after.fingerprint
      : values?.so_far.changed === 0;
  return isSame ? "same" : "changed";
}

function changeOf(pair: TensorPairing, values?: SpanDifference, damage?: Problem): TensorChange {
  const problem = damage ?? values?.problem ?? null;
  const counted = problem ? undefined : values;
  const numbers = pair.method === "numbers" ? counted : undefined;
  return {
    key: (pair.after ?? pair.before)?.key ?? "",
    status: problem ? "unreadable" : statusOf(pair, values),
    before: sideOf(pair.before),
    after: sideOf(pair.after),
    changed_elements: counted?.so_far.changed ?? null,
    became_non_finite: numbers?.so_far.became_non_finite ?? null,
    became_finite: numbers?.so_far.became_finite ?? null,
    max_abs_diff: numbers?.so_far.largest ?? null,
    relative_change: numbers?.relative ?? null,
    problem,
  };
}

const inOrder = (a: TensorChange, b: TensorChange): number =>
  CHANGES.indexOf(a.status) - CHANGES.indexOf(b.status) ||
  Math.sign(b.became_non_finite ?? 0) - Math.sign(a.became_non_finite ?? 0) ||
  (b.relative_change ?? -1) - (a.relative_change ?? -1) ||
  byKey(a, b);

/** Every tensor whose values are compared is also held to its checksum, on each side that has one. */
export async function diffCheckpoints(
  before: Unit,
  after: Unit,
  { signal, onProgress }: Watching = {},
): Promise<CheckpointDiff> {
  const units = { before, after };
  const pairs = await after.ask("compare.pairs", {
    before: await before.ask("compare.tensors", {}),
  });
  const comparable = pairs.filter(
    (pair): pair is TensorPairing & ValuePair => pair.method !== "none",
  );
  const scans = (["before", "after"] as const).map((side) => ({
    side,
    pairs: new Map(
      comparable.flatMap((pair) => (pair[side].needs_scan ? [[pair[side].key, pair]] : [])),
    ),
  }));
  let bytes = comparable.reduce((sum, pair) => sum + bytesOf(pair), 0);
  for (const { side, pairs } of scans) for (const pair of pairs.values()) bytes += pair[side].bytes;
  let bytesDone = 0;
  const advance = (more: number) => {
    signal?.throwIfAborted();
    bytesDone += more;
    onProgress?.({ bytesDone: Math.min(Math.round(bytesDone), bytes), bytes });
  };
  advance(0);

  const damage = new Map<TensorPairing | undefined, Problem>();
  for (const { side, pairs } of scans) {
    const start = bytesDone;
    const { tensors } = await scanCheckpoint(units[side], {
      keys: [...pairs.keys()],
      onProgress: (scanned) => advance(start + scanned.bytesDone - bytesDone),
    });
    for (const { key, problem } of tensors) if (problem) damage.set(pairs.get(key), problem);
  }
  const sound = comparable.filter((pair) => pair.method !== "fingerprints" && !damage.has(pair));
  const values: Map<TensorPairing, SpanDifference> = await compareValues(units, sound, advance);
  advance(bytes);

  // What an incomplete checkpoint does not list, it may well have held.
  for (const side of ["before", "after"] as const) {
    const { why_incomplete } = await units[side].ask("checkpoint.summary", {});
    if (why_incomplete === null) continue;
    const problem = makeProblem("incomplete", units[side].plan.name, `${why_incomplete}.`);
    for (const pair of pairs) if (!pair[side]) damage.set(pair, problem);
  }
  const tensors = pairs.map((pair) => changeOf(pair, values.get(pair), damage.get(pair)));
  const counts = Object.fromEntries(CHANGES.map((change) => [change, 0])) as Record<Change, number>;
  for (const { status } of tensors) counts[status]++;
  return { tensors: tensors.sort(inOrder), counts };
}

/** "2 added, 14 changed, 3 same" */
export const describeDiff = ({ counts }: CheckpointDiff): string =>
  CHANGES.flatMap((change) =>
    counts[change] > 0 ? [`${formatCount(counts[change])} ${change}`] : [],
  ).join(", ") || "no tensors";

/** "float32 [4, 8]", with an arrow in each part that changed. */
export function describeForm({ before, after }: TensorChange): string {
  const parts = [(side: TensorSide) => side.dtype, (side: TensorSide) => formatShape(side.shape)];
  const sides = [before, after].filter((side) => side !== null);
  return parts.map((part) => [...new Set(sides.map(part))].join(" → ")).join(" ");
}

function describeUnread({ code, path }: Problem): string {
  if (code === "no_values") return "values of this dtype cannot be compared";
  if (code === "incomplete") return `not in what can be read of ${path}`;
  return code === "bad_checksum" ? `bad checksum in ${path}` : path;
}

/** What the figures leave unsaid. */
export function describeChange(change: TensorChange): string {
  const { before, status, became_non_finite, became_finite, changed_elements, problem } = change;
  const isSameByValue = status !== "same" && changed_elements === 0;
  return [
    before && before.key !== change.key && `was ${shortKey(before.key)}`,
    isSameByValue && "same values",
    became_non_finite && `${formatCount(became_non_finite)} became NaN or Inf`,
    became_finite && `${formatCount(became_finite)} became finite`,
    problem && describeUnread(problem),
  ]
    .filter(Boolean)
    .join("; ");
}

/** A relative change, in per cent. */
export function formatShare(share: number | null): string {
  if (share === null) return "";
  if (share === Number.POSITIVE_INFINITY) return "from zero";
  const percent = share * 100;
  const isModerate = percent === 0 || (percent >= 0.001 && percent < 1e6);
  return `${isModerate ? Number(percent.toPrecision(3)) : percent.toExponential(1)}%`;
}
