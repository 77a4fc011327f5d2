import { useEffect, useState } from "preact/hooks";
import { type QueryState, useQuery } from "./use-query.ts";

const REDRAW_MS = 150;

/**
 * As `useQuery`, for work that the engine does a little at a time: asks until the answer is done,
 * and gives the answers on the way. It stops when the inputs change or the component goes.
 */
export function useSteps<T>(
  ask: () => Promise<T | undefined>,
  isDone: (answer: T) => boolean,
  inputs: unknown[],
): QueryState<T> {
  const [round, setRound] = useState(0);
  const state = useQuery(async () => {
    const until = performance.now() + REDRAW_MS;
    for (;;) {
      const answer = await ask();
      if (answer === undefined || isDone(answer) || performance.now() > until) return answer;
    }
  }, [...inputs, round]);
  useEffect(() => {
    if (state.value !== undefined && !isDone(state.value)) setRound(round + 1);
  }, [state]);
  return state as QueryState<T>;
}
