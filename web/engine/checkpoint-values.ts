// Streams the paired tensors of two checkpoints past each other, a few megabytes at a time.
import type { ElementSpan, SpanDifference, TensorMetadata, ValueDifference } from "#api";
import type { Unit } from "./unit.ts";

const BATCH_BYTES = 4 << 20;
const BATCH_SPANS = 1000;

export type ValuePair = { before: TensorMetadata; after: TensorMetadata };
type Span<Pair> = { pair: Pair; first: number; count: number };
type Batch<Pair> = { spans: Span<Pair>[]; bytes: number };

const bytesOf = ({ before, after }: ValuePair): number => before.bytes + after.bytes;

/** Only the first span of a batch continues a tensor. */
function* batchesOf<Pair extends ValuePair>(pairs: Pair[]): Generator<Batch<Pair>, undefined> {
  let batch: Batch<Pair> = { spans: [], bytes: 0 };
  for (const pair of pairs) {
    const { elements, dtype } = pair.after;
    const width = bytesOf(pair) / Math.max(elements, 1);
    // An empty string takes more room in memory than in its file.
    const most = Math.ceil((2 * BATCH_BYTES) / Math.max(width, dtype === "string" ? 64 : 2));
    for (let first = 0; first === 0 || first < elements; first += most) {
      const count = Math.min(most, elements - first);
      batch.spans.push({ pair, first, count });
      batch.bytes += count * width;
      if (count < most && batch.bytes < BATCH_BYTES && batch.spans.length < BATCH_SPANS) continue;
      yield batch;
      batch = { spans: [], bytes: 0 };
    }
  }
  if (batch.spans.length > 0) yield batch;
}

const spansOf = (batch: Batch<ValuePair>, side: keyof ValuePair): ElementSpan[] =>
  batch.spans.map(({ pair, first, count }) => ({ key: pair[side].key, first, count }));

/** `onBytes` hears of the bytes that each batch read, and may throw to cancel. */
export async function compareValues<Pair extends ValuePair>(
  units: { before: Unit; after: Unit },
  pairs: Pair[],
  onBytes: (bytes: number) => void,
): Promise<Map<Pair, SpanDifference>> {
  const found = new Map<Pair, SpanDifference>();
  const batches = batchesOf(pairs);
  async function fetchNext(checksum: number) {
    const batch = batches.next().value;
    if (!batch) return null;
    const spans = spansOf(batch, "before");
    return { batch, ...(await units.before.ask("compare.blocks", { spans, checksum })) };
  }

  let checksum = 0;
  let so_far: ValueDifference | undefined;
  for (let fetched = await fetchNext(0); fetched; ) {
    const { batch, blocks } = fetched;
    const request = { batch: { spans: spansOf(batch, "after"), checksum }, before: blocks, so_far };
    // One engine reads on while the other compares.
    const [compared, next] = await Promise.all([
      units.after.ask("compare.differences", request),
      fetchNext(fetched.checksum),
    ]);
    for (const [i, difference] of compared.spans.entries()) {
      const pair = batch.spans[i]?.pair;
      if (pair && !found.get(pair)?.problem) found.set(pair, difference);
    }
    checksum = compared.checksum;
    so_far = compared.spans.at(-1)?.so_far;
    fetched = next;
    onBytes(batch.bytes);
  }
  return found;
}
