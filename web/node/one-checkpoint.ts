import { counted } from "../engine/format.ts";
import type { Unit } from "../engine/unit.ts";
import { UsageError } from "./command.ts";
import type { Loaded } from "./load.ts";
import { warn } from "./terminal.ts";
import { withUnits } from "./with-units.ts";

async function chosenOf({ checkpoints }: Loaded, path: string): Promise<Unit> {
  const latest: Unit[] = [];
  for (const unit of checkpoints) {
    const { place } = await unit.ask("checkpoint.summary", {});
    if (place.is_latest || checkpoints.length === 1) latest.push(unit);
  }
  const [chosen] = latest;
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
