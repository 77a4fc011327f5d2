import { baseName, counted } from "../engine/format.ts";
import { groupSeries } from "../engine/joining/checkpoint-series.ts";
import type { Unit } from "../engine/unit.ts";
import { UsageError } from "./command.ts";
import type { Loaded } from "./load.ts";
import { warn } from "./terminal.ts";
import { withUnits } from "./with-units.ts";

/** Beside a model, neither data nor what a trainer saves to resume it is meant. */
function modelsIn(loaded: Loaded) {
  const all = loaded.summarised("checkpoint");
  const models = all.filter(
    ({ name, summary }) =>
      !summary.looks_like_data && !/^(optimizer|scheduler|scaler)\.(pt|bin)$/.test(baseName(name)),
  );
  return models.length > 0 ? models : all;
}

function chosenOf(loaded: Loaded, path: string): Unit {
  const all = modelsIn(loaded);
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
