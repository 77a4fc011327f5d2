import { useEffect, useState } from "preact/hooks";
import type { EmbeddingFacts, EmbeddingSource, Problem } from "#api";
import { scanCheckpoint } from "../../engine/checkpoint-health.ts";
import { Embedding, type EmbeddingProgress } from "../../engine/embedding.ts";
import { problemOf } from "../../engine/problem.ts";
import type { Named } from "../../state/units.ts";

/** `damage` is that of a tensor whose checksum fails. */
export type Projection = { embedding: Embedding; facts: EmbeddingFacts; damage: Problem | null };

type State = { projection?: Projection; step?: EmbeddingProgress; problem?: Problem };

/** Reads an embedding and finds its components. Unmounting cancels that, and frees its memory. */
export function useProjection(
  { unit, revision }: Named<unknown>,
  source: EmbeddingSource,
  normalises: boolean,
): State {
  const [state, setState] = useState<State>({});
  useEffect(() => {
    const cancelling = new AbortController();
    const { signal } = cancelling;
    const update = (next: State) => signal.aborted || setState(next);
    const onProgress = (step: EmbeddingProgress) =>
      signal.aborted || setState((old) => ({ ...old, step }));
    async function project() {
      const embedding = new Embedding(unit, { source, normalises }, { signal, onProgress });
      const facts = await embedding.prepare();
      const scan = facts.key ? await scanCheckpoint(unit, { keys: [facts.key], signal }) : null;
      const damage = scan?.tensors[0]?.problem ?? null;
      update({ projection: { embedding, facts, damage } });
    }
    project().catch((error) => update({ problem: problemOf(error) }));
    return () => cancelling.abort();
  }, [revision, normalises]);
  // A unit that is closed has freed it already.
  useEffect(() => () => void unit.ask("embedding.release", {}).catch(() => {}), [unit]);
  return state;
}
