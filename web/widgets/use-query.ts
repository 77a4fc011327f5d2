import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Problem } from "#api";
import { problemOf } from "../engine/problem.ts";
import { refreshNoticesAbout } from "../state/late-notices.ts";

export type QueryState<T> = { value?: T; problem?: Problem };

/**
 * Asks again whenever `inputs` change, and keeps the last answer until the next arrives. At most
 * one question is under way, so fast scrolling skips stale ones instead of queueing them.
 */
export function useQuery<T>(ask: () => Promise<T> | undefined, inputs: unknown[]): QueryState<T> {
  const [state, setState] = useState<QueryState<T>>({});
  const queue = useRef<{ next?: typeof ask | undefined; isBusy: boolean }>({
    isBusy: false,
  }).current;

  async function drain() {
    queue.isBusy = true;
    for (let next = queue.next; next; next = queue.next) {
      queue.next = undefined;
      try {
        const value = await next();
        if (value !== undefined) setState({ value });
      } catch (error) {
        const problem = problemOf(error);
        setState({ problem });
        if (problem.path) refreshNoticesAbout(problem.path);
      }
    }
    queue.isBusy = false;
  }

  // An ordinary effect would wait for the next frame.
  useLayoutEffect(() => {
    queue.next = ask;
    if (!queue.isBusy) void drain();
    return () => {
      queue.next = undefined;
    };
  }, inputs);
  return state;
}
