// Keras 3 saves a layer's kernel under a key such as optimizer/_trainable_variables/3, which tells
// the user nothing. Views call such a tensor what the tree of objects calls it.
import { shortKey } from "../engine/checkpoint-health.ts";
import type { OpenCheckpoint } from "./units.ts";

/** Each costs a query. */
const MOST_RENAMED = 3000;

export type TensorNamer = (key: string) => string;

const isNumbered = (key: string) => /variables\/\d+$/.test(shortKey(key));

/** Any other key than these is only shortened. */
export async function namerOf({ unit }: OpenCheckpoint, keys: string[]): Promise<TensorNamer> {
  const pathOf = async (id: string) =>
    [id, (await unit.ask("tree.item", { id }).catch(() => null))?.path] as const;
  const paths = new Map(
    await Promise.all(keys.filter(isNumbered).slice(0, MOST_RENAMED).map(pathOf)),
  );
  return (key) => paths.get(key) || shortKey(key);
}
