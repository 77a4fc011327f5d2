import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { nextTask } from "../sources/turns.ts";
import { pageState } from "../state/loading.ts";
import { useOnScreen } from "./use-size.ts";

const CARDS_AT_FIRST = 6;
const CARDS_A_STEP = 12;

/**
 * How many of `wanted` cards to render. It rises a step a frame, so that the first cards show early
 * and no task is long. While a folder loads, it rises only until `end` is off the screen.
 */
export function useCardBudget(wanted: number, end: RefObject<HTMLElement | null>): number {
  const [budget, setBudget] = useState(0);
  useLayoutEffect(() => void nextTask().then(() => setBudget(CARDS_AT_FIRST)), []);
  const isEndInSight = useOnScreen(end);
  const isDue = budget > 0 && budget < wanted && (isEndInSight || pageState.value !== "loading");
  useEffect(() => {
    if (isDue) setBudget(budget + CARDS_A_STEP);
  }, [isDue, budget]);
  return budget;
}
