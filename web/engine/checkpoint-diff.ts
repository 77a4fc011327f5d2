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
import { compareValues, type ValuePair } from "./checkpoint-values.ts";
import { counted, formatCount, formatShape } from "./format.ts";
import { stepsOf } from "./job.ts";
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
  const status = statusOf(pair, values);
  const after = sideOf(pair.after);
  // Most pairs have equal sides, and a checkpoint may have 100,000.
  const isAlike = ["same", "changed"].includes(status) && pair.before?.key === after?.key;
  return {
    key: (pair.after ?? pair.before)?.key ?? "",
    path: (pair.after ?? pair.before)?.path ?? "",
    status: problem ? "unreadable" : status,
    before: isAlike ? after : sideOf(pair.before),
    after,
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

function countPrefixes(prefixes: PrefixChange[]): CheckpointDiff["prefixes"] {
  const found = new Map<string, CheckpointDiff["prefixes"][number]>();
  // Paths that differ only in their separators have none.
  for (const prefix of prefixes.filter(({ from, to }) => from !== to)) {
    const id = JSON.stringify(prefix);
    found.set(id, { ...prefix, tensors: (found.get(id)?.tensors ?? 0) + 1 });
  }
  return [...found.values()].sort((a, b) => b.tensors - a.tensors);
}

const SIDES = ["before", "after"] as const;
type Sides<T> = Record<(typeof SIDES)[number], T>;

/** `advance` hears of the bytes that are read. */
async function changesOf(
  units: Sides<Unit>,
  pairs: TensorPairing[],
  advance: (bytes: number) => void,
): Promise<TensorChange[]> {
  const comparable = pairs.filter(
    (pair): pair is TensorPairing & ValuePair => pair.method !== "none",
  );
  const damage = new Map<TensorPairing | undefined, Problem>();
  for (const side of SIDES) {
    const byKey = new Map(
      comparable.flatMap((pair) => (pair[side].needs_scan ? [[pair[side].key, pair]] : [])),
    );
    if (byKey.size === 0) continue;
    let counted = 0;
    const { tensors } = await scanCheckpoint(units[side], {
      keys: [...byKey.keys()],
      onProgress({ bytesDone }) {
        advance(bytesDone - counted);
        counted = bytesDone;
      },
    });
    for (const { key, problem } of tensors) if (problem) damage.set(byKey.get(key), problem);
  }
  const sound = comparable.filter((pair) => pair.method !== "fingerprints" && !damage.has(pair));
  const values: Map<TensorPairing, SpanDifference> = await compareValues(units, sound, advance);
  return pairs.map((pair) => changeOf(pair, values.get(pair), damage.get(pair)));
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
  const tensors: TensorChange[] = [];
  const prefixes: PrefixChange[] = [];
  let [bytesDone, bytes] = [0, 0];
  const advance = (more: number) => {
    signal?.throwIfAborted();
    bytesDone += more;
    onProgress?.({ bytesDone: Math.min(Math.round(bytesDone), bytes), bytes });
  };
  const request = { before: await before.ask("compare.tensors", {}), role };
  for await (const { value } of stepsOf(after, "compare.pairs", request)) {
    bytes = value.bytes;
    advance(0);
    tensors.push(...(await changesOf(units, value.pairs, advance)));
    prefixes.push(...value.pairs.flatMap(({ prefix }) => prefix ?? []));
  }
  advance(bytes);

  // What an incomplete checkpoint does not list, it may well have held.
  for (const side of SIDES) {
    const { why_incomplete } = await units[side].ask("checkpoint.summary", {});
    if (why_incomplete === null) continue;
    const problem = makeProblem("incomplete", units[side].plan.name, `${why_incomplete}.`);
    for (const change of tensors)
      if (!change[side]) Object.assign(change, { status: "unreadable", problem });
  }
  const counts = Object.fromEntries(CHANGES.map((change) => [change, 0])) as Record<Change, number>;
  for (const { status } of tensors) counts[status]++;
  return { tensors: tensors.sort(inOrder), counts, prefixes: countPrefixes(prefixes) };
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
