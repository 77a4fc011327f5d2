/**
 * As `Promise.all(items.map(work))`, with no more than `most` under way at a time. `work` is also
 * told which of so many lanes it runs in.
 */
export async function mapSome<Item, Result>(
  items: readonly Item[],
  most: number,
  work: (item: Item, lane: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = new Array(items.length);
  const waiting = items.entries();
  const runLane = async (_: unknown, lane: number) => {
    for (const [i, item] of waiting) results[i] = await work(item, lane);
  };
  await Promise.all(Array.from({ length: Math.min(most, items.length) }, runLane));
  return results;
}
