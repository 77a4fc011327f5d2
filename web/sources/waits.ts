// What the page is waiting for on the network, once that has taken long enough to be worth saying.
import { signal } from "@preact/signals";
import { IS_SINGLE_FILE } from "./page-marks.ts";

const PATIENCE_MS = 3000;

/** Why the oldest request that is held up is, or "". */
export const waitingFor = signal("");

const reasons = new Map<unknown, string>();

/** `request` is anything that stands for one. An empty reason ends its wait. */
export function noteWait(request: unknown, reason: string): void {
  if (reason) reasons.set(request, reason);
  else reasons.delete(request);
  waitingFor.value = reasons.values().next().value ?? "";
}

/** For the download of a part of the app. The single file has them all at hand. */
export async function fromOwnHost<T>(request: Promise<T>): Promise<T> {
  if (IS_SINGLE_FILE) return request;
  const reason = `Still waiting for a part of Tensorloupe from ${location.host}…`;
  const timer = setTimeout(noteWait, PATIENCE_MS, request, reason);
  try {
    return await request;
  } finally {
    clearTimeout(timer);
    noteWait(request, "");
  }
}
