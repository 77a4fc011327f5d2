// The health scan of a checkpoint, and what the scans of a series say together.
import type { ScanVerdict, TensorFinding } from "#api";
import { counted, formatCount } from "./format.ts";
import type { Unit } from "./unit.ts";

export type ByteProgress = { bytesDone: number; bytes: number };

export type Watching = {
  /** Makes the work reject with the signal's reason, within a step of some tens of megabytes. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: ByteProgress) => void) | undefined;
};

export type CheckpointHealth = {
  /** The worst first, and then by key. */
  tensors: TensorFinding[];
  counts: Record<ScanVerdict, number>;
  /** If not, damage to the index may hide further tensors. */
  isIndexWhole: boolean;
  /** All-zero tensors are no fault: biases and optimizer slots begin so. */
  isHealthy: boolean;
};

/** The worst first. */
export const VERDICTS = [
  "unreadable",
  "bad_checksum",
  "nan",
  "inf",
  "all_zero",
  "healthy",
] as const satisfies ScanVerdict[];

export const isFault = ({ status }: TensorFinding): boolean =>
  status !== "healthy" && status !== "all_zero";

export const byKey = (a: { key: string }, b: { key: string }): number =>
  a.key < b.key ? -1 : Number(a.key > b.key);

/** A variable's key without the ending that all of them have. */
export const shortKey = (key: string): string =>
  key.replace(/\/\.ATTRIBUTES\/VARIABLE_VALUE$/, "") || key;

/** Several pages may share one engine, so counting would not give distinct numbers. */
const newScan = () => Math.floor(Math.random() * 2 ** 32);

/** Reads every byte once, or with `keys` those of some tensors. */
export async function scanCheckpoint(
  unit: Unit,
  { signal, onProgress, keys }: Watching & { keys?: string[] } = {},
): Promise<CheckpointHealth> {
  let scan = newScan();
  const tensors: TensorFinding[] = [];
  for (;;) {
    signal?.throwIfAborted();
    const step = await unit.ask("checkpoint.scan", { scan, keys });
    if (step.first > tensors.length) {
      scan = newScan(); // A reply was lost on its way.
      continue;
    }
    tensors.length = step.first; // The engine begins again if a file has grown.
    tensors.push(...step.tensors);
    onProgress?.({ bytesDone: step.bytes_done, bytes: step.bytes });
    if (step.is_done) return healthOf(tensors, step.is_index_whole);
  }
}

function healthOf(tensors: TensorFinding[], isIndexWhole: boolean): CheckpointHealth {
  tensors.sort((a, b) => VERDICTS.indexOf(a.status) - VERDICTS.indexOf(b.status) || byKey(a, b));
  const counts = { unreadable: 0, bad_checksum: 0, nan: 0, inf: 0, all_zero: 0, healthy: 0 };
  for (const { status } of tensors) counts[status]++;
  return { tensors, counts, isIndexWhole, isHealthy: isIndexWhole && !tensors.some(isFault) };
}

/** "3 NaN, 1 +Inf of 128", "bad checksum", "all zero"; empty for a healthy tensor. */
export function describeScanned(tensor: TensorFinding): string {
  if (tensor.status === "healthy") return "";
  if (tensor.status !== "nan" && tensor.status !== "inf") return tensor.status.replace("_", " ");
  const counts = Object.entries({
    NaN: tensor.nan,
    "+Inf": tensor.pos_inf,
    "-Inf": tensor.neg_inf,
  }).flatMap(([name, count]) => (count > 0 ? [`${formatCount(count)} ${name}`] : []));
  return `${counts.join(", ")} of ${formatCount(tensor.elements)}`;
}

/** One sentence, without its full stop. */
export function describeHealth({ tensors, counts, isIndexWhole }: CheckpointHealth): string {
  const faults = [
    counts.unreadable && `${formatCount(counts.unreadable)} unreadable`,
    counts.bad_checksum && `${formatCount(counts.bad_checksum)} with a bad checksum`,
    counts.nan && `${formatCount(counts.nan)} with NaN`,
    counts.inf && `${formatCount(counts.inf)} with Inf`,
  ].filter(Boolean);
  const all = counted(tensors.length, "tensor");
  const found =
    faults.length > 0 ? `${all}, ${faults.join(", ")}` : `${all}, checksums match, no NaN or Inf`;
  return isIndexWhole ? found : `the index is damaged; it still lists ${found}`;
}
