import type { UnitKind } from "#api";
import type { Job } from "../engine/pool.ts";
import type { Unit } from "../engine/unit.ts";
import { tryToExtend } from "../engine/updates.ts";
import { OpenCheckpoint } from "./checkpoint.ts";
import { OpenDump } from "./dump.ts";
import { HeldUnit, type Session } from "./held-unit.ts";
import { OpenModel } from "./model.ts";
import { OpenRun } from "./run.ts";

const CLASSES = { run: OpenRun, dump: OpenDump, checkpoint: OpenCheckpoint, model: OpenModel };
export type Kind = keyof typeof CLASSES;
export type Face<K extends Kind> = InstanceType<(typeof CLASSES)[K]>;
export const isKind = (kind: UnitKind): kind is Kind => kind in CLASSES;

/** One unit, with the public object that stays the same from reload to reload. */
export type Entry<Locator> = {
  kind: Kind;
  held: HeldUnit;
  face: Face<Kind>;
  unit?: Unit<Locator>;
  /** Absent if the last read was not whole. */
  job?: Job<Locator> | undefined;
};

export function newEntry<Locator>(kind: Kind, name: string, session: Session): Entry<Locator> {
  const held = new HeldUnit(name, session);
  return { kind, held, face: new CLASSES[kind](held) };
}

/** Reads the new bytes, or everything again if a file was replaced. */
export async function readEntry<Locator>(
  entry: Entry<Locator>,
  job: Job<Locator>,
  open: () => Promise<Unit<Locator>>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const old = entry.unit;
  const grew = old && entry.job && (await tryToExtend({ unit: old, job: entry.job }, job));
  entry.unit = grew ? old : await open();
  try {
    await entry.unit.read(undefined, signal);
    entry.held.current = entry.unit;
    await entry.held.onRead();
  } finally {
    if (!grew) await old?.close();
  }
  const problems = await entry.unit.ask("unit.problems", {});
  entry.job = problems.some(({ code }) => code === "unreadable") ? undefined : job;
}

export async function closeEntry<Locator>({ held, unit }: Entry<Locator>): Promise<void> {
  held.current = undefined;
  await unit?.close();
}
