import { useState } from "preact/hooks";
import { loadPart } from "../sources/app-parts.ts";
import { ProblemNote } from "../widgets/controls.tsx";
import { useQuery } from "../widgets/use-query.ts";

/** Fetches a part of the app. `failure` says why that did not work, and offers to try again. */
export function usePart<T>(load: () => Promise<T>) {
  const [attempt, setAttempt] = useState(0);
  const { value, problem } = useQuery(() => loadPart(load), [attempt]);
  const failure = problem && (
    <div class="part-failure">
      <ProblemNote key={attempt} problem={problem} />
      <button type="button" class="button" onClick={() => setAttempt(attempt + 1)}>
        Try again
      </button>
    </div>
  );
  return { value, failure };
}
