import type { BigIntStats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import type { Problem, UnitKind } from "#api";
import type { QueryName } from "../engine/backend.ts";
import { Host } from "../engine/host.ts";
import { type Job, Pool } from "../engine/pool.ts";
import { INTERRUPTED, problemOf } from "../engine/problem.ts";
import { reviving } from "../engine/reviving.ts";
import { lossOf } from "../engine/setbacks.ts";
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
  /** The kind of each unit that could not be opened at all. */
  lost: UnitKind[];
  /** Whether a file, under any name or link, is in the input, and whether a unit is made of it. */
  roleOf(file: BigIntStats): Promise<"read" | "listed" | "outside">;
  /** Everything that went wrong so far. */
  problems(): Promise<Problem[]>;
};

/** A pool of one engine, in this thread. */
export function localPool(wasmFile: URL | string): Pool<DiskPath> {
  return new Pool(1, async () => {
    const compiled = await WebAssembly.compile(await readFile(wasmFile));
    return reviving(async () => ({ backend: await Host.start(compiled, openDiskFile) }));
  });
}

type Outcome = { unit: Unit; start: number } | { problem: Problem };

async function readUnit(open: () => Promise<Unit>): Promise<Outcome> {
  const unit = await open();
  await unit.read();
  const isRun = unit.plan.kind === "run";
  // A unit that is read by range finds out here whether it can be opened.
  if (!isRun) await unit.ask(`${unit.plan.kind}.summary` as QueryName, {});
  const start = isRun ? (await unit.ask("run.summary", {})).start_time : null;
  return { unit, start: start ?? Number.POSITIVE_INFINITY };
}

/** Units that were lost with an engine which another unit killed are read again. */
async function readAll(pool: Pool<DiskPath>, jobs: Job<DiskPath>[]): Promise<Outcome[]> {
  const outcomes = new Map<unknown, Outcome>();
  // Each further round has fewer units, since a culprit is left out.
  for (let due = jobs; due.length > 0; ) {
    let hasLosses = false;
    await pool.run(due, async (job, open) => {
      const outcome = await readUnit(open).catch((error) => ({
        problem: problemOf(error, job.plan.name),
      }));
      outcomes.set(job, outcome);
      hasLosses ||= "problem" in outcome && outcome.problem.code === "worker_died";
    });
    due = [];
    for (const job of hasLosses ? jobs : []) {
      const outcome = outcomes.get(job);
      const problem = outcome && ("unit" in outcome ? await lossOf(outcome.unit) : outcome.problem);
      if (!problem) continue;
      outcomes.set(job, { problem });
      if (problem.code === INTERRUPTED.code) due.push(job);
    }
  }
  return jobs.flatMap((job) => outcomes.get(job) ?? []);
}

/**
 * Reads every unit under `path`, or those of some kinds. The kinds of `checked` are read only for
 * their problems. Rejects if the path holds no unit at all.
 */
export async function load(
  pool: Pool<DiskPath>,
  path: string,
  kinds?: UnitKind[],
  checked: UnitKind[] = [],
): Promise<Loaded> {
  const folder = await diskFolder(pool, path);
  const isWanted = (kind: UnitKind) => kinds?.includes(kind) ?? true;
  const surveyed = await pool.survey(folder);
  const jobs = surveyed.jobs.filter(
    ({ plan }) => isWanted(plan.kind) || checked.includes(plan.kind),
  );
  const outcomes = await readAll(pool, jobs);
  const failures = outcomes.flatMap((outcome) => ("problem" in outcome ? outcome.problem : []));
  // Jobs come in order of name, which a stable sort keeps among equal times.
  const read = outcomes
    .filter((outcome) => "unit" in outcome)
    .sort((a, b) => a.start - b.start || 0)
    .map(({ unit }) => unit);
  const units = read.filter(({ plan }) => isWanted(plan.kind));
  return {
    runs: units.filter((unit) => unit.plan.kind === "run"),
    dumps: units.filter((unit) => unit.plan.kind === "dump"),
    checkpoints: units.filter((unit) => unit.plan.kind === "checkpoint"),
    units,
    lost: [
      ...surveyed.lost,
      ...jobs.filter((_, i) => "problem" in (outcomes[i] ?? {})).map(({ plan }) => plan.kind),
    ],
    async roleOf(file) {
      const unitFiles = new Set(jobs.flatMap(({ plan }) => plan.files));
      let role: "listed" | "outside" = "outside";
      for (const name of folder.paths) {
        const other = await folder
          .find(name)
          .then(({ locator }) => stat(locator, { bigint: true }))
          .catch(() => null);
        if (other?.dev !== file.dev || other.ino !== file.ino) continue;
        if (unitFiles.has(name)) return "read";
        role = "listed";
      }
      return role;
    },
    async problems() {
      const own = await Promise.all(read.map((unit) => unit.ask("unit.problems", {})));
      return [...folder.problems, ...failures, ...own.flat()];
    },
  };
}
