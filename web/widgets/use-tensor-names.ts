import { shortKey } from "../engine/checkpoint-health.ts";
import { namerOf, type TensorNamer } from "../state/tensor-names.ts";
import type { OpenCheckpoint } from "../state/units.ts";
import { useQuery } from "./use-query.ts";

/** As `namerOf`, and until that has answered the keys themselves. */
export function useTensorNames(
  checkpoint: OpenCheckpoint,
  tensors: { key: string }[],
): TensorNamer {
  const keys = () => tensors.map(({ key }) => key);
  const { value } = useQuery(
    async () => ({ id: checkpoint.id, nameOf: await namerOf(checkpoint, keys()) }),
    [checkpoint.revision, tensors.length, tensors[0]?.key],
  );
  return value?.id === checkpoint.id ? value.nameOf : shortKey;
}
