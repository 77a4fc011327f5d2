// A training's config as plain values, for `check` and the library.
import type { Unit } from "./unit.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\de]+/g;

/** An integer that a double would round becomes a bigint. */
function parseExactly(json: string): unknown {
  const wide: bigint[] = [];
  const marked = json.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
      ? `{"$wide":${wide.push(BigInt(token)) - 1}}`
      : token,
  );
  if (wide.length === 0) return JSON.parse(json);
  return JSON.parse(marked, (_key, value) => wide[value?.$wide] ?? value);
}

export async function configOf(training: Unit) {
  const { entries, problems } = await training.ask("training.config", {});
  return { values: new Map(entries.map(({ key, json }) => [key, parseExactly(json)])), problems };
}
