// The health scan of a checkpoint, and what the scans of a series say together.
import type { ScanVerdict, TensorFinding } from "#api";
import { counted, formatCount } from "./format.ts";
import { runJob } from "./job.ts";
import type { Unit } from "./unit.ts";

export type ByteProgress = { bytesDone: number; bytes: number };

export type Watching = {
  /** Makes the work reject with the signal's reason, within a step of some tens of megabytes. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: ByteProgress) => void) | undefined;
};

type VerdictCounts = Record<ScanVerdict, number>;

export type CheckpointHealth = {
  /** The worst first, and then in the order of the tree. */
  tensors: TensorFinding[];
  counts: VerdictCounts;
  /** Set if there may be further tensors. A clause, such as "the index is damaged". */
  whyIncomplete: string | null;
  /** Bookkeeping is no fault, nor is a tensor of zeros: biases and optimizer slots begin so. */
  isFaulty: boolean;
  /** With tensors that could not be checked, it may be neither faulty nor healthy. */
  isHealthy: boolean;
};

/** The worst first. */
export const VERDICTS = [
  "unreadable",
  "bad_checksum",
  "nan",
  "inf",
  "unchecked",
  "bookkeeping",
  "all_zero",
  "healthy",
] as const satisfies ScanVerdict[];

export const isFault = ({ status }: TensorFinding): boolean =>
  VERDICTS.indexOf(status) < VERDICTS.indexOf("unchecked");

export const byPath = (a: { path: string }, b: { path: string }): number =>
  a.path < b.path ? -1 : Number(a.path > b.path);

/** A variable's key without the ending that all of them have. */
export const shortKey = (key: string): string =>
  key.replace(/\/\.ATTRIBUTES\/VARIABLE_VALUE$/, "") || key;

/** Reads every byte once, or with `keys` those of some tensors. */
export async function scanCheckpoint(
  unit: Unit,
  { signal, onProgress, keys }: Watching & { keys?: string[] } = {},
): Promise<CheckpointHealth> {
  const tensors: TensorFinding[] = [];
  const last = await runJob(
    unit,
    "checkpoint.scan",
    { keys },
    {
      signal,
      onStep({ value }, index) {
        if (index === 0) tensors.length = 0;
        tensors.push(...value.tensors);
        onProgress?.({ bytesDone: value.bytes_done, bytes: value.bytes });
      },
    },
  );
  tensors.sort(
    (a, b) => VERDICTS.indexOf(a.status) - VERDICTS.indexOf(b.status) || a.item - b.item,
  );
  const counts = Object.fromEntries(VERDICTS.map((status) => [status, 0])) as VerdictCounts;
  for (const { status } of tensors) counts[status]++;
  const isFaulty = last.why_incomplete !== null || tensors.some(isFault);
  return {
    tensors,
    counts,
    whyIncomplete: last.why_incomplete,
    isFaulty,
    isHealthy: !isFaulty && counts.unchecked === 0,
  };
}

/** "3 NaN, 1 +Inf of 128", "bad checksum", "all zero"; empty for a healthy tensor. */
export function describeScanned(tensor: TensorFinding): string {
  if (tensor.status === "healthy") return "";
  if (tensor.status === "unchecked") return "not checked: its values cannot be read";
  if (!["nan", "inf", "bookkeeping"].includes(tensor.status))
    return tensor.status.replace("_", " ");
  const counts = Object.entries({
    NaN: tensor.nan,
    "+Inf": tensor.pos_inf,
    "-Inf": tensor.neg_inf,
  }).flatMap(([name, count]) => (count > 0 ? [`${formatCount(count)} ${name}`] : []));
  const found = `${counts.join(", ")} of ${formatCount(tensor.elements)}`;
  return tensor.status === "bookkeeping" ? `${found}: bookkeeping` : found;
}

function describeChecksums(tensors: TensorFinding[]): string {
  const covered = tensors.filter(({ has_checksum }) => has_checksum).length;
  if (covered === 0) return "";
  if (covered === tensors.length) return "checksums match, ";
  return `checksums match in the ${formatCount(covered)} that ${covered === 1 ? "has" : "have"} one, `;
}

/** One sentence, without its full stop. */
export function describeHealth(health: CheckpointHealth): string {
  const { tensors, counts, whyIncomplete } = health;
  const faults = [
    counts.unreadable && `${formatCount(counts.unreadable)} unreadable`,
    counts.bad_checksum && `${formatCount(counts.bad_checksum)} with a bad checksum`,
    counts.nan && `${formatCount(counts.nan)} with NaN`,
    counts.inf && `${formatCount(counts.inf)} with Inf`,
  ].filter(Boolean);
  const { unchecked } = counts;
  if (unchecked === tensors.length && unchecked > 0 && whyIncomplete === null) {
    return `${counted(unchecked, "tensor")}, not checked for NaN`;
  }
  const clean = `${describeChecksums(tensors)}no NaN or Inf`;
  const excused =
    counts.bookkeeping > 0 ? ` but in ${formatCount(counts.bookkeeping)} for bookkeeping` : "";
  const found = [
    counted(tensors.length, "tensor"),
    unchecked && `${formatCount(unchecked)} not checked for NaN`,
    ...(faults.length > 0 ? faults : [clean + (unchecked ? " in the others" : "") + excused]),
  ]
    .filter(Boolean)
    .join(", ");
  return whyIncomplete === null ? found : `${whyIncomplete}; it still lists ${found}`;
}
