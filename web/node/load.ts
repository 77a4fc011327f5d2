import { readFile } from "node:fs/promises";
import type { Problem, UnitKind } from "#api";
import type { QueryName } from "../engine/backend.ts";
import { Host } from "../engine/host.ts";
import { Pool } from "../engine/pool.ts";
import { problemOf } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { type DiskPath, diskFolder, openDiskFile } from "./disk.ts";

export type Loaded = {
  /** By the time of their first event, those without one last, and then by name. */
  runs: Unit[];
  /** By name. */
  dumps: Unit[];
  checkpoints: Unit[];
  /** Of every kind. */
  units: Unit[];
  /** Everything that went wrong so far. */
  problems(): Promise<Problem[]>;
};

/** A pool of one engine, in this thread. */
export function localPool(wasmFile: URL | string): Pool<DiskPath> {
  return new Pool(1, async () =>
    Host.start(await WebAssembly.compile(await readFile(wasmFile)), openDiskFile),
  );
}

/** Reads every unit under `path`, or those of some kinds. Rejects if the path holds none at all. */
export async function load(
  pool: Pool<DiskPath>,
  path: string,
  kinds?: UnitKind[],
): Promise<Loaded> {
  const folder = await diskFolder(path);
  const jobs = (await pool.discover(folder)).filter(
    ({ plan }) => kinds?.includes(plan.kind) ?? true,
  );
  const failures = [...folder.problems];
  const read = new Map<unknown, { unit: Unit; start: number }>();
  await pool.run(jobs, async (job, open) => {
    try {
      const unit = await open();
      await unit.read();
      const isRun = job.plan.kind === "run";
      // A unit that is read by range finds out here whether it can be opened.
      if (!isRun) await unit.ask(`${job.plan.kind}.summary` as QueryName, {});
      const start = isRun ? (await unit.ask("run.summary", {})).start_time : null;
      read.set(job, { unit, start: start ?? Number.POSITIVE_INFINITY });
    } catch (error) {
      failures.push(problemOf(error, job.plan.name));
    }
  });
  // Jobs come in order of name, which a stable sort keeps among equal times.
  const units = jobs
    .flatMap((job) => read.get(job) ?? [])
    .sort((a, b) => a.start - b.start || 0)
    .map(({ unit }) => unit);
  return {
    runs: units.filter((unit) => unit.plan.kind === "run"),
    dumps: units.filter((unit) => unit.plan.kind === "dump"),
    checkpoints: units.filter((unit) => unit.plan.kind === "checkpoint"),
    units,
    async problems() {
      const own = await Promise.all(units.map((unit) => unit.ask("unit.problems", {})));
      return [...failures, ...own.flat()];
    },
  };
}
