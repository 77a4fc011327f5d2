import { counted } from "../engine/format.ts";
import { groupSeries } from "../engine/joining/checkpoint-series.ts";
import type { Unit } from "../engine/unit.ts";
import { UsageError } from "./command.ts";
import type { Loaded } from "./load.ts";
import { warn } from "./terminal.ts";
import { withUnits } from "./with-units.ts";

function chosenOf(loaded: Loaded, path: string): Unit {
  const all = loaded.summarised("checkpoint");
  const marked = all.filter(({ summary }) => summary.place.is_latest);
  const latest = marked.length > 0 ? marked : groupSeries(all).map((series) => series.at(-1));
  const chosen = latest[0]?.unit;
  const several = `${path} holds ${counted(all.length, "checkpoint")}`;
  if (!chosen || latest.length > 1) {
    throw new UsageError(`${several}. Name one, such as ${path}/${all[0]?.name}.`);
  }
  if (all.length > 1) warn(`${several}. Took the latest, ${chosen.plan.name}.`);
  return chosen;
}

/** As `withUnits`. A folder of several stands for its latest, as it does for TensorFlow. */
export function withCheckpoint(
  path: string,
  use: (unit: Unit, loaded: Loaded) => Promise<number> | Promise<void>,
): Promise<number> {
  return withUnits(
    { path, kinds: ["checkpoint"], ifNone: "no checkpoint was read." },
    async (loaded) => (await use(chosenOf(loaded, path), loaded)) ?? 0,
  );
}
