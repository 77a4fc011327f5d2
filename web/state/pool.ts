// The page's own engines. The address can set them up, but only as the page loads.
import { Pool } from "../engine/pool.ts";
import { parseSamples } from "../engine/samples.ts";
import { savedSetting } from "../sources/page-marks.ts";
import { startWorker } from "../worker/client.ts";
import { addressed } from "./address.ts";

const MOST_WORKERS_BY_DEFAULT = 8;
const MOST_WORKERS = 64;

const workers = addressed(
  "max_reload_threads",
  Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS_BY_DEFAULT),
  { accepts: (value): value is number => Number.isInteger(value) && Number(value) > 0 },
).peek();

/** How the runs that this page reads itself are sampled, as the flag spells it. */
export const ownSampling = addressed(
  "samples_per_plugin",
  savedSetting("samples_per_plugin") ?? "",
).peek();
export const samples = parseSamples(ownSampling) ?? [];

export const pool = new Pool(Math.min(workers, MOST_WORKERS), startWorker);
