import type { BigIntStats } from "node:fs";
import { stat } from "node:fs/promises";
import type { Problem, TrainingSummary, UnitKind } from "#api";
import { Catalog, type SummaryOf } from "../engine/catalog.ts";
import { Host } from "../engine/host.ts";
import { firstPartOf, type Log, logsOf } from "../engine/joining/logs.ts";
import { unreadFiles } from "../engine/joining/summary-wording.ts";
import { Pool } from "../engine/pool.ts";
import type { Unit } from "../engine/unit.ts";
import { compileCore } from "./core.ts";
import { type DiskPath, diskFolder, openDiskFile } from "./disk.ts";

export type Summarised<Kind extends UnitKind> = {
  unit: Unit;
  name: string;
  summary: SummaryOf<Kind>;
};

/** `unit` is about the training's first part. */
export type LoadedTraining = { unit: Unit; summary: TrainingSummary };

export type Loaded = {
  /** Folders of event files and text logs, in order of start. */
  logs: Log[];
  /** The former alone, which are TensorBoard's runs. */
  runs: Unit[];
  /** By name. */
  trainings: LoadedTraining[];
  dumps: Unit[];
  checkpoints: Unit[];
  /** Of every kind. */
  units: Unit[];
  /** Those of one kind, in the same order, with their summaries as they were when read. */
  summarised<Kind extends UnitKind>(kind: Kind): Summarised<Kind>[];
  /** The kind of each unit that could not be opened at all. */
  lost: UnitKind[];
  /** Of every file in the input. */
  paths: readonly string[];
  /** Those that are in no unit of any kind, and not among `named`. */
  unread(named: string[]): string[];
  /** Whether a file, under any name or link, is in the input, and whether a unit is made of it. */
  roleOf(file: BigIntStats): Promise<"read" | "listed" | "outside">;
  /** Everything that went wrong so far. */
  problems(): Promise<Problem[]>;
};

/** A pool of one engine, in this thread. */
export function localPool(wasmFile?: string): Pool<DiskPath> {
  return new Pool(1, async () => Host.start(await compileCore(wasmFile), openDiskFile));
}

/**
 * Reads every unit under `path`, or those of some kinds. The kinds of `checked` are read only for
 * their problems. Each file of a trainer's folder is a checkpoint, unless `joinsTrainerFolders`.
 * Rejects if the path holds no unit at all.
 */
export async function load(
  pool: Pool<DiskPath>,
  path: string,
  kinds?: UnitKind[],
  checked: UnitKind[] = [],
  joinsTrainerFolders = false,
): Promise<Loaded> {
  const folder = await diskFolder(pool, path);
  const isWanted = (kind: UnitKind) => kinds?.includes(kind) ?? true;
  const surveyed = await pool.survey(folder, { keepsFilesApart: !joinsTrainerFolders });
  const found = surveyed.units.filter(
    ({ plan }) => isWanted(plan.kind) || checked.includes(plan.kind),
  );
  const catalog = new Catalog(pool);
  await catalog.update({ units: found, problems: folder.problems });
  const states = catalog.entries.flatMap(({ state }) => state ?? []);
  const read = states.map(({ unit }) => unit);
  const units = read.filter(({ plan }) => isWanted(plan.kind));
  const summarised = <Kind extends UnitKind>(kind: Kind) =>
    states
      .filter(({ unit }) => unit.plan.kind === kind && isWanted(kind))
      .map(({ unit, summary }) => ({ unit, name: unit.name, summary }) as Summarised<Kind>);
  const logs = logsOf(summarised("run"));
  return {
    logs,
    runs: logs.flatMap(({ unit, is_text }) => (is_text ? [] : unit)),
    trainings: summarised("run").flatMap(({ unit, summary: { trainings } }) =>
      trainings.map((summary) => ({ unit: firstPartOf(unit, summary), summary })),
    ),
    dumps: units.filter((unit) => unit.plan.kind === "dump"),
    checkpoints: units.filter((unit) => unit.plan.kind === "checkpoint"),
    units,
    summarised,
    lost: [
      ...surveyed.lost,
      ...catalog.entries.filter(({ state }) => !state).map(({ found }) => found.plan.kind),
    ],
    paths: surveyed.folder.paths,
    unread: (named) =>
      unreadFiles(
        surveyed.folder.paths,
        new Set([...named, ...surveyed.units.flatMap(({ plan }) => plan.files)]),
      ),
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
