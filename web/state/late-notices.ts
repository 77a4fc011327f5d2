import type { Unit } from "../engine/unit.ts";
import { openUnits, publishUnits, stageUnit } from "./units.ts";

/** A unit that is read by range meets damage long after it was opened. This lists what it has. */
export async function refreshNotices(unit: Unit): Promise<void> {
  const problems = await unit.ask("unit.problems", {}).catch(() => null);
  publishUnits();
  const open = openUnits.peek().find((other) => other.unit.plan === unit.plan);
  if (!open || !problems || JSON.stringify(problems) === JSON.stringify(open.problems)) return;
  stageUnit(open.id, { ...open, problems });
  publishUnits();
}

/** For a view that has met a problem in a file. */
export function refreshNoticesAbout(path: string): void {
  const owner = openUnits.peek().find(({ unit }) => unit.plan.files.includes(path));
  if (owner && !owner.isReading) void refreshNotices(owner.unit);
}
