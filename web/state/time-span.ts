// Moments and stretches of a timeline, in microseconds from its start, as the address holds them.
import { addressed } from "./address.ts";

export type Span = [fromUs: number, toUs: number];

export const isTime = (value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER;

const isSpan = (value: unknown): value is Span =>
  Array.isArray(value) &&
  value.length === 2 &&
  value.every(isTime) &&
  Number(value[0]) < Number(value[1]);

export const addressedSpan = (name: string) =>
  addressed<Span | null>(name, null, { accepts: isSpan });
