// Event files with a clock of their own, as the attempts and ranks of a job write them.
import { event, field, record, START_TIME } from "./records.mjs";

/** The name of the nth event file of a folder. */
export const eventFile = (n = 0, ending = "") =>
  `events.out.tfevents.${START_TIME + n}.trainer-0${ending}`;

/**
 * An event file whose records are written one second apart, from `time` seconds after START_TIME.
 * `rows` are [step, { TAG: value }], or ["start", step].
 */
export function writer(time, rows) {
  const at = (i) => START_TIME + time + i;
  const head = record(field.double(1, at(0)), field.bytes(3, "brain.Event:2"));
  const start = (step, i) =>
    record(field.double(1, at(i)), field.int(2, step), field.bytes(7, field.int(1, 1)));
  return [
    head,
    ...rows.flatMap(([step, values], i) =>
      step === "start"
        ? [start(values, i)]
        : Object.entries(values).map(([tag, value]) => event.scalar(tag, step, value, at(i))),
    ),
  ];
}

/** Rows for `writer`, from step `first` to `last`. */
export const rows = (first, last, valuesAt) =>
  Array.from({ length: last - first + 1 }, (_, i) => [first + i, valuesAt(first + i)]);
