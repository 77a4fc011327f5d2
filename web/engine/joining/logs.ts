// The logs of many trainings, in the order in which TensorBoard lists its runs.
import type { LogSummary, TrainingSummary, UnitTrainings } from "#api";
import type { Unit } from "../unit.ts";

/** `unit` is about this log alone. */
export type Log = LogSummary & { unit: Unit };

const startOf = (log: LogSummary) => log.start_time ?? Number.POSITIVE_INFINITY;

export function byCodePoint(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

/** By the time of their first event, those without one last, and then by name. */
export const inOrderOfStart = (a: LogSummary, b: LogSummary): number =>
  startOf(a) - startOf(b) || byCodePoint(a.name, b.name);

export function logsOf(units: readonly { unit: Unit; summary: UnitTrainings }[]): Log[] {
  return units
    .flatMap(({ unit, summary }) => summary.logs.map((log) => ({ ...log, unit: unit.at(log) })))
    .sort(inOrderOfStart);
}

/** Any part stands for its training in the queries "training.*". */
export const firstPartOf = (unit: Unit, { parts: [part] }: TrainingSummary): Unit =>
  part ? unit.at(part) : unit;
