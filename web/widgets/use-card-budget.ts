import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { nextTask } from "../sources/turns.ts";
import { pageState } from "../state/loading.ts";
import { useOnScreen } from "./use-size.ts";

const CARDS_AT_FIRST = 6;
const CARDS_A_STEP = 12;
/** Further cards wait until they are scrolled to. */
const CARDS_AHEAD = 126;
/** Time for the last cards to be drawn, and to push the end out of sight. */
const PAUSE_WHILE_LOADING_MS = 200;

/**
 * How many of `wanted` cards to render. It rises a step a frame, so that the first cards show early
 * and no task is long. While a folder loads, and among very many cards, it rises only until `end` is
 * off the screen.
 */
export function useCardBudget(wanted: number, end: RefObject<HTMLElement | null>) {
  const [budget, setBudget] = useState(0);
  useLayoutEffect(() => void nextTask().then(() => setBudget(CARDS_AT_FIRST)), []);
  const isEndInSight = useOnScreen(end, 0.5);
  const isLoading = pageState.value === "loading";
  const isWithinReach = isEndInSight || budget < CARDS_AHEAD;
  const isDue = budget > 0 && budget < wanted && (isLoading ? isEndInSight : isWithinReach);
  useEffect(() => {
    if (!isDue) return undefined;
    const timer = setTimeout(
      setBudget,
      isLoading ? PAUSE_WHILE_LOADING_MS : 0,
      budget + CARDS_A_STEP,
    );
    return () => clearTimeout(timer);
  }, [isDue, isLoading, budget]);
  return { budget, isRising: budget < wanted && isWithinReach };
}
