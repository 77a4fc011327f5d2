import { counted } from "../engine/format.ts";
import { groupSeries, withSummaries } from "../engine/joining/checkpoint-series.ts";
import type { Unit } from "../engine/unit.ts";
import { UsageError } from "./command.ts";
import type { Loaded } from "./load.ts";
import { warn } from "./terminal.ts";
import { withUnits } from "./with-units.ts";

async function chosenOf({ checkpoints }: Loaded, path: string): Promise<Unit> {
  const all = await withSummaries(checkpoints);
  const marked = all.filter(({ summary }) => summary.place.is_latest);
  const latest = marked.length > 0 ? marked : groupSeries(all).map((series) => series.at(-1));
  const chosen = latest[0]?.unit;
  const several = `${path} holds ${counted(checkpoints.length, "checkpoint")}`;
  if (!chosen || latest.length > 1) {
    throw new UsageError(`${several}. Name one, such as ${path}/${checkpoints[0]?.plan.name}.`);
  }
  if (checkpoints.length > 1) warn(`${several}. Took the latest, ${chosen.plan.name}.`);
  return chosen;
}

/** As `withUnits`. A folder of several stands for its latest, as it does for TensorFlow. */
export function withCheckpoint(
  path: string,
  use: (unit: Unit, loaded: Loaded) => Promise<number> | Promise<void>,
): Promise<number> {
  return withUnits(
    { path, kinds: ["checkpoint"], ifNone: "no checkpoint was read." },
    async (loaded) => (await use(await chosenOf(loaded, path), loaded)) ?? 0,
  );
}
