// A training's config as plain values, for `check` and the library.
import type { Problem } from "#api";
import type { Unit } from "./unit.ts";

export async function configOf(_training: Unit) {
  return { values: new Map<string, unknown>(), problems: [] as Problem[] };
}
