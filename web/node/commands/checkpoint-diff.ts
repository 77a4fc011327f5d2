import {
  type CheckpointDiff,
  describeChange,
  describeDiff,
  describeForm,
  diffCheckpoints,
  formatShare,
} from "../../engine/checkpoint-diff.ts";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import type { Unit } from "../../engine/unit.ts";
import { type Command, UsageError } from "../command.ts";
import type { Loaded } from "../load.ts";
import { withProgressLine } from "../progress.ts";
import { table, warn, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

/** A folder of several stands for its latest, as it does for TensorFlow. */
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

function diffLines(diff: CheckpointDiff, listsAll: boolean): string[] {
  const rows = diff.tensors
    .filter(({ status }) => listsAll || status !== "same")
    .map((change) => [
      change.status,
      change.key,
      describeForm(change),
      formatShare(change.relative_change),
      change.max_abs_diff === null ? "" : formatNumber(change.max_abs_diff),
      change.changed_elements === null ? "" : formatCount(change.changed_elements),
      describeChange(change),
    ]);
  const header = ["", "tensor", "type", "relative", "largest", "elements", ""];
  return rows.length > 0 ? table([header, ...rows], "lllrrrl") : [];
}

function withCheckpoint(path: string, use: (unit: Unit, loaded: Loaded) => Promise<number>) {
  return withUnits(
    { path, kinds: ["checkpoint"], ifNone: "no checkpoint was read." },
    async (loaded) => use(await chosenOf(loaded, path), loaded),
  );
}

export const command: Command = {
  name: "checkpoint diff",
  operands: ["A", "B"],
  options: { json: "flag", all: "flag" },
  usage: [["checkpoint diff A B [--all] [--json]", "List what changed between two checkpoints."]],
  run(call) {
    const [a = "", b = ""] = call.operands;
    return withCheckpoint(a, (before, first) =>
      withCheckpoint(b, async (after, second) => {
        const diff = await withProgressLine("comparing", (onProgress) =>
          diffCheckpoints(before, after, { onProgress }),
        );
        if (call.flag("json")) {
          await writeJson({
            before: { path: a, name: before.plan.name },
            after: { path: b, name: after.plan.name },
            ...diff,
            diagnostics: [...(await first.problems()), ...(await second.problems())],
          });
        } else {
          const headline = `${a} → ${b}: ${describeDiff(diff)}`;
          await writeLines([headline, ...diffLines(diff, call.flag("all"))]);
        }
        return 0;
      }),
    );
  },
};
