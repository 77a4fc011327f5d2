import { addressed } from "./address.ts";

export const runFilter = addressed("runs", "");

/** Shared by every view that lists tags. */
export const tagFilter = addressed("tags", "");
