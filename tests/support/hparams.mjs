// Writes the records of the hparams plugin.
import { event, field, metadata } from "./records.mjs";

function dynamic(value) {
  if (value === null) return field.int(1, 0);
  if (typeof value === "number") return field.double(2, value);
  if (typeof value === "boolean") return field.int(4, Number(value));
  if (!Array.isArray(value)) return field.bytes(3, value);
  return field.bytes(6, ...value.map((item) => field.bytes(1, dynamic(item))));
}

const content = (name, number, fields, time) =>
  event.value(`_hparams_/${name}`, 0, [metadata("hparams", field.bytes(number, ...fields))], time);

export const hparams = {
  /** `values` is an object, or pairs for keys that an object cannot hold. */
  start: (values, time) =>
    content(
      "session_start_info",
      3,
      (Array.isArray(values) ? values : Object.entries(values)).map(([name, value]) =>
        field.bytes(1, field.bytes(1, name), field.bytes(2, dynamic(value))),
      ),
      time,
    ),
  failure: () => content("session_end_info", 4, [field.int(1, 2)]),
  /** Each metric is `[group, tag]`. */
  experiment: (...metrics) =>
    content(
      "experiment",
      2,
      metrics.map(([group, tag]) =>
        field.bytes(5, field.bytes(1, field.bytes(1, group), field.bytes(2, tag))),
      ),
    ),
};

/** One point for each value, from step 0 on. */
export const curve = (tag, ...values) => values.map((value, i) => event.scalar(tag, i, value));
