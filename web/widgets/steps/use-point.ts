import { useRef, useState } from "preact/hooks";
import type { LoggedPoint, Problem, SeriesPoint } from "#api";
import { problemOf } from "../../engine/problem.ts";
import { purgesMedia } from "../../state/settings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import { type QueryState, useQuery } from "../use-query.ts";

export type PointState<T> = {
  /** Absent while loading, and if nothing is logged up to the step. */
  logged?: LoggedPoint | undefined;
  /** Of the whole series. Null if it has no point to show, and absent while loading. */
  firstStep?: number | null;
  /** A step may be written several times. This is which of them, from 0. */
  write: number;
  writes: number;
  chooseWrite: (write: number) => void;
  value?: T | undefined;
  problem?: Problem | undefined;
};

/**
 * Finds a series' latest point up to `step`, and has `load` read it. While the point and `inputs`
 * stay the same so does the value, however the log grows.
 */
export function usePoint<T>(
  { run, series }: RunSeries,
  step: number | null,
  isOnScreen: boolean,
  load: (of: SeriesPoint) => Promise<T>,
  inputs: unknown[] = [],
): PointState<T> {
  const [choice, setChoice] = useState<{ step: number; write: number } | null>(null);
  const kept = useRef<{ key: unknown[]; value: T } | null>(null);

  async function read(point: number): Promise<QueryState<T>> {
    const key = [run.unit, series, point, ...inputs];
    try {
      if (!kept.current?.key.every((part, i) => part === key[i])) {
        kept.current = { key, value: await load({ series, point }) };
      }
      return { value: kept.current.value };
    } catch (error) {
      return { problem: problemOf(error) };
    }
  }

  const { value: found, problem } = useQuery(async () => {
    if (!isOnScreen) return undefined;
    const list = (skip: number) =>
      run.unit.ask("summary.points", { series, purge: purgesMedia.peek(), step, skip });
    const { points, repeats: writes, first_step: firstStep } = await list(0);
    const lastWrite = writes - 1;
    const write =
      choice && choice.step === points[0]?.step ? Math.min(choice.write, lastWrite) : lastWrite;
    const [logged] = write < lastWrite ? (await list(lastWrite - write)).points : points;
    return { logged, firstStep, write, writes, ...(logged && (await read(logged.point))) };
  }, [run.unit, run.summary, series, step, purgesMedia.value, choice, isOnScreen, ...inputs]);

  const chooseWrite = (write: number) =>
    setChoice(found?.logged ? { step: found.logged.step, write } : null);
  return { write: 0, writes: 0, problem, ...found, chooseWrite };
}
