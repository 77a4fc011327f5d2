// What changed between two checkpoints.
import type {
  PrefixChange,
  Problem,
  SpanDifference,
  TensorMetadata,
  TensorPairing,
  TensorRole,
} from "#api";
import { byPath, scanCheckpoint, type Watching } from "./checkpoint-health.ts";
import { bytesOf, compareValues, type ValuePair } from "./checkpoint-values.ts";
import { counted, formatCount, formatShape } from "./format.ts";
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

export type TensorSide = Pick<TensorMetadata, "key" | "path" | "dtype" | "shape" | "elements">;

/** Figures are null where the values could not be set against each other. */
export type TensorChange = {
  /** These two are the later ones, if it has any. */
  key: string;
  path: string;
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
  /** The prefixes that explain renames, with how many each does. The commonest is first. */
  prefixes: (PrefixChange & { tensors: number })[];
};

const sideOf = (tensor: TensorMetadata | null): TensorSide | null =>
  tensor && {
    key: tensor.key,
    path: tensor.path,
    dtype: tensor.dtype,
    shape: tensor.shape,
    elements: tensor.elements,
  };

function statusOf({ before, after, method }: TensorPairing, values?: SpanDifference): Change {
  if (!before) return "added";
  if (!after) return "removed";
  if (before.path !== after.path) return "renamed";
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
  const read = problem ? undefined : values;
  const numbers = pair.method === "numbers" ? read : undefined;
  return {
    key: (pair.after ?? pair.before)?.key ?? "",
    path: (pair.after ?? pair.before)?.path ?? "",
    status: problem ? "unreadable" : statusOf(pair, values),
    before: sideOf(pair.before),
    after: sideOf(pair.after),
    changed_elements: read?.so_far.changed ?? null,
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
  byPath(a, b);

function countPrefixes(pairs: TensorPairing[]): CheckpointDiff["prefixes"] {
  const found = new Map<string, CheckpointDiff["prefixes"][number]>();
  for (const { prefix } of pairs) {
    // Paths that differ only in their separators have none.
    if (!prefix || prefix.from === prefix.to) continue;
    const id = JSON.stringify(prefix);
    found.set(id, { ...prefix, tensors: (found.get(id)?.tensors ?? 0) + 1 });
  }
  return [...found.values()].sort((a, b) => b.tensors - a.tensors);
}

/**
 * Every tensor whose values are compared is also held to its checksum, on each side that has one.
 * With `role`, other tensors are left out.
 */
export async function diffCheckpoints(
  before: Unit,
  after: Unit,
  { signal, onProgress, role }: Watching & { role?: TensorRole } = {},
): Promise<CheckpointDiff> {
  const units = { before, after };
  const all = await after.ask("compare.pairs", {
    before: await before.ask("compare.tensors", {}),
  });
  const pairs = all.filter((pair) => !role || (pair.after ?? pair.before)?.role === role);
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
  return { tensors: tensors.sort(inOrder), counts, prefixes: countPrefixes(pairs) };
}

/** "2 added, 14 changed, 3 same" */
export const describeDiff = ({ counts }: CheckpointDiff): string =>
  CHANGES.flatMap((change) =>
    counts[change] > 0 ? [`${formatCount(counts[change])} ${change}`] : [],
  ).join(", ") || "no tensors";

const WRAPPERS = {
  "_orig_mod.": "torch.compile",
  "_fsdp_wrapped_module.": "FSDP",
  "_checkpoint_wrapped_module.": "activation checkpointing",
  "module.": "DataParallel or DistributedDataParallel",
};

/** A sentence or two for each prefix that explains renames. */
export const describePrefixes = ({ prefixes }: CheckpointDiff): string[] =>
  prefixes.map(({ from, to, tensors }) => {
    const [before, after] = [from, to].map((prefix) => prefix.split(/(?<=\.)/));
    const causes = Object.entries(WRAPPERS)
      .filter(([part]) => before?.includes(part) !== after?.includes(part))
      .map(([, cause]) => cause);
    const change =
      from && to ? `changed from "${from}" to "${to}"` : from ? `lost "${from}"` : `gained "${to}"`;
    const cause = causes.length > 0 ? `, which comes from ${causes.join(" and ")}` : "";
    return `${counted(tensors, "name")} ${change}${cause}. Loading by name, as load_state_dict does, finds ${tensors === 1 ? "it" : "them"} only after the same change.`;
  });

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
    before && before.path !== change.path && `was ${before.path}`,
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
