// The engine's JSON, with the two spellings that wasm/rpc/json.h adds to it.
import type { ByteRange, Problem } from "#api";

export type NoReply = { problem: Problem } | { needs: ByteRange[] };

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

/** Several times as fast as a reviver, for which JSON.parse() calls out at every number and text. */
function revived(value: object, attachment: Uint8Array): unknown {
  const tagged = value as Tagged;
  if ("$number" in tagged) return Number(tagged.$number);
  if ("$array" in tagged) {
    const copy = new Uint8Array(attachment.subarray(tagged.at, tagged.at + tagged.bytes));
    return tagged.$array === "f64" ? new Float64Array(copy.buffer) : copy;
  }
  const members = value as Record<string | number, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = members[key];
    if (typeof member === "object" && member) members[key] = revived(member, attachment);
  }
  return value;
}

export function fromWire({ json, attachment }: Wire): unknown {
  const value: unknown = JSON.parse(json);
  return typeof value === "object" && value && json.includes('"$')
    ? revived(value, attachment)
    : value;
}

/** Of an answer that is no `NoReply`. */
export const replyIn = (answer: Wire): unknown => (fromWire(answer) as { reply: unknown }).reply;
