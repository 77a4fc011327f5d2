// Records of the summaries that are not scalars, and the small files that go in them.
import { crc32, deflateSync } from "node:zlib";
import { event, field, metadata, raw, tensor } from "./records.mjs";

const ARRAYS = { float32: Float32Array, float64: Float64Array, int32: Int32Array };

/** `values` may be nested. */
export function logged(plugin, tag, step, dtype, shape, values) {
  const flat = values.flat(3);
  const content = tensor(dtype, shape, ARRAYS[dtype]?.from(flat) ?? flat);
  return event.value(tag, step, [metadata(plugin), field.bytes(8, ...content)]);
}

export const summary = {
  /** Each bucket is [left, right, count]. */
  histogram: (tag, step, buckets) =>
    logged("histograms", tag, step, "float64", [buckets.length, 3], buckets),
  images: (tag, step, ...files) =>
    logged("images", tag, step, "string", [files.length + 2], ["0", "0", ...files]),
  audio: (tag, step, ...files) => logged("audio", tag, step, "string", [files.length], files),
  text: (tag, step, text) => logged("text", tag, step, "string", [], [text]),
  /** For each threshold, [true positives, false positives, true negatives, false negatives]. */
  prCurve(tag, step, counts) {
    const columns = counts.map(([tp, fp, tn, fn]) => {
      return [tp, fp, tn, fn, tp / (tp + fp) || 0, tp / (tp + fn) || 0];
    });
    const rows = [0, 1, 2, 3, 4, 5].map((row) => columns.map((column) => column[row]));
    return logged("pr_curves", tag, step, "float32", [6, counts.length], rows);
  },
  /** `parts` maps VERTEX, FACE and COLOR to a batch of lists of triples. */
  mesh: (name, step, parts) =>
    Object.entries(parts).map(([part, batch]) =>
      logged("mesh", `${name}_${part}`, step, "float32", [batch.length, batch[0].length, 3], batch),
    ),
};

/** A PNG file of one shade of grey. */
export function png(width, height, grey = 128) {
  const bigEndian = (number) => raw(Uint32Array.of(number)).reverse();
  function chunk(name, ...parts) {
    const body = Buffer.concat([Buffer.from(name), ...parts]);
    return [bigEndian(body.length - 4), body, bigEndian(crc32(body))];
  }
  const row = Buffer.from([0, ...Array(width).fill(grey)]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunk("IHDR", bigEndian(width), bigEndian(height), Buffer.from([8, 0, 0, 0, 0])),
    ...chunk("IDAT", deflateSync(Buffer.concat(Array(height).fill(row)))),
    ...chunk("IEND"),
  ]);
}

/** A mono WAV file of 16-bit samples at 8,000 Hz. */
export function wav(samples) {
  const data = raw(Int16Array.from(samples));
  const words = (...numbers) => raw(Uint32Array.from(numbers));
  const halves = (...numbers) => raw(Uint16Array.from(numbers));
  return Buffer.concat([
    ...[Buffer.from("RIFF"), words(36 + data.length), Buffer.from("WAVE")],
    ...[Buffer.from("fmt "), words(16), halves(1, 1), words(8000, 16000), halves(2, 16)],
    ...[Buffer.from("data"), words(data.length), data],
  ]);
}
