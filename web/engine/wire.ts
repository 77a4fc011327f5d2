import type { ByteRange, Problem } from "#api";

export type Answer = { reply: unknown } | { problem: Problem } | { needs: ByteRange[] };

type Tagged = { $number: string } | { $array: "f64" | "u8"; at: number; bytes: number };

/** Parses the engine's answer, with the two spellings that wasm/api/json.h adds to JSON. */
export function parseAnswer(json: string, attachment: Uint8Array): Answer {
  if (!json.includes('"$')) return JSON.parse(json);
  return JSON.parse(json, (_key, value: Tagged | null) => {
    if (typeof value !== "object" || value === null) return value;
    if ("$number" in value) return Number(value.$number);
    if (!("$array" in value)) return value;
    const copy = attachment.slice(value.at, value.at + value.bytes);
    return value.$array === "f64" ? new Float64Array(copy.buffer) : copy;
  });
}
