// The engine's JSON, with the two spellings that wasm/rpc/json.h adds to it.
import type { ByteRange, Problem } from "#api";

export type Answer = { reply: unknown } | { problem: Problem } | { needs: ByteRange[] };

/** `attachment` holds the typed arrays, to which the JSON points. */
export type Wire = { json: string; attachment: Uint8Array };

type Tagged = { $number: string } | { $array: "f64" | "u8"; at: number; bytes: number };

export function toWire(value: unknown): Wire {
  const arrays: { at: number; bytes: Uint8Array }[] = [];
  let size = 0;
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    if (typeof item === "number" && !Number.isFinite(item)) return { $number: String(item) };
    const original = this[key]; // A Buffer has by now been through its toJSON().
    if (!(original instanceof Uint8Array || original instanceof Float64Array)) return item;
    const bytes = new Uint8Array(original.buffer, original.byteOffset, original.byteLength);
    const at = size;
    arrays.push({ at, bytes });
    size += bytes.length;
    return { $array: original instanceof Float64Array ? "f64" : "u8", at, bytes: bytes.length };
  });
  if (arrays.length === 1 && arrays[0]) return { json, attachment: arrays[0].bytes };
  const attachment = new Uint8Array(size);
  for (const { at, bytes } of arrays) attachment.set(bytes, at);
  return { json, attachment };
}

export function fromWire({ json, attachment }: Wire): unknown {
  if (!json.includes('"$')) return JSON.parse(json);
  return JSON.parse(json, (_key, value: Tagged | null) => {
    if (typeof value !== "object" || value === null) return value;
    if ("$number" in value) return Number(value.$number);
    if (!("$array" in value)) return value;
    const copy = new Uint8Array(attachment.subarray(value.at, value.at + value.bytes));
    return value.$array === "f64" ? new Float64Array(copy.buffer) : copy;
  });
}
