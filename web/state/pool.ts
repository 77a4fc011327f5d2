import { Pool } from "../engine/pool.ts";
import { startWorker } from "../worker/client.ts";

const MOST_WORKERS = 8;

export const pool = new Pool(
  Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS),
  startWorker,
);
