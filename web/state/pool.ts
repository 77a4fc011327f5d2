// The page's own engines. The address can set them up, but only as the page loads.
import type { UnitPlan } from "#api";
import type { Backend } from "../engine/backend.ts";
import { Pool } from "../engine/pool.ts";
import { remoteBackend } from "../engine/remote.ts";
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
const samples = parseSamples(ownSampling) ?? [];

/** Tells each run the sizes of its samples as it is opened. */
function sampling<Locator>(backend: Backend<Locator>): Backend<Locator> {
  if (samples.length === 0) return backend;
  return remoteBackend(async (method, args, onProgress) => {
    const result = await Reflect.apply(backend[method], backend, [
      ...args,
      ...(onProgress ? [onProgress] : []),
    ]);
    if (method === "open" && (args[0] as UnitPlan).kind === "run") {
      await backend.ask("run.sample", result, { samples });
    }
    return result;
  });
}

export const pool = new Pool(Math.min(workers, MOST_WORKERS), async () =>
  sampling(await startWorker()),
);
