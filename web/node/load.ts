import type { BigIntStats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import type { Problem, RunSummary, UnitKind } from "#api";
import type { QueryName, Reply } from "../engine/backend.ts";
import { Catalog, type UnitState } from "../engine/catalog.ts";
import { Host } from "../engine/host.ts";
import { Pool } from "../engine/pool.ts";
import type { Unit } from "../engine/unit.ts";
import { type DiskPath, diskFolder, openDiskFile } from "./disk.ts";

export type Summarised<Kind extends UnitKind> = {
  unit: Unit;
  name: string;
  summary: Reply<`${Kind}.summary` & QueryName>;
};

export type Loaded = {
  /** By the time of their first event, those without one last, and then by name. */
  runs: Unit[];
  /** By name. */
  dumps: Unit[];
  checkpoints: Unit[];
  /** Of every kind. */
  units: Unit[];
  /** Those of one kind, in the same order, with their summaries as they were when read. */
  summarised<Kind extends UnitKind>(kind: Kind): Summarised<Kind>[];
  /** The kind of each unit that could not be opened at all. */
  lost: UnitKind[];
  /** Whether a file, under any name or link, is in the input, and whether a unit is made of it. */
  roleOf(file: BigIntStats): Promise<"read" | "listed" | "outside">;
  /** Everything that went wrong so far. */
  problems(): Promise<Problem[]>;
};

/** A pool of one engine, in this thread. */
export function localPool(wasmFile: URL | string): Pool<DiskPath> {
  return new Pool(1, async () =>
    Host.start(await WebAssembly.compile(await readFile(wasmFile)), openDiskFile),
  );
}

const startOf = ({ unit, summary }: UnitState) =>
  (unit.plan.kind === "run" ? (summary as RunSummary).start_time : null) ??
  Number.POSITIVE_INFINITY;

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
  const found = surveyed.units.filter(
    ({ plan }) => isWanted(plan.kind) || checked.includes(plan.kind),
  );
  const catalog = new Catalog(pool);
  await catalog.update({ units: found, problems: folder.problems });
  // They are found in order of name, which a stable sort keeps among equal times.
  const states = catalog.entries
    .flatMap(({ state }) => state ?? [])
    .sort((a, b) => startOf(a) - startOf(b) || 0);
  const read = states.map(({ unit }) => unit);
  const units = read.filter(({ plan }) => isWanted(plan.kind));
  return {
    runs: units.filter((unit) => unit.plan.kind === "run"),
    dumps: units.filter((unit) => unit.plan.kind === "dump"),
    checkpoints: units.filter((unit) => unit.plan.kind === "checkpoint"),
    units,
    summarised: <Kind extends UnitKind>(kind: Kind) =>
      states
        .filter(({ unit }) => unit.plan.kind === kind)
        .map(({ unit, summary }) => ({ unit, name: unit.plan.name, summary }) as Summarised<Kind>),
    lost: [
      ...surveyed.lost,
      ...catalog.entries.filter(({ state }) => !state).map(({ found }) => found.plan.kind),
    ],
    async roleOf(file) {
      const unitFiles = new Set(found.flatMap(({ plan }) => plan.files));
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
      // Anew, since a query that reads by range can meet more.
      const own = await Promise.all(read.map((unit) => unit.ask("unit.problems", {})));
      return [...catalog.problems, ...own.flat()];
    },
  };
}
