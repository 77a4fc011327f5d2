import {
  type CheckpointDiff,
  describeChange,
  describeDiff,
  describeForm,
  describePrefixes,
  diffCheckpoints,
  formatShare,
} from "../../engine/checkpoint-diff.ts";
import { formatCount, formatNumber } from "../../engine/format.ts";
import type { Command } from "../command.ts";
import { withCheckpoint } from "../one-checkpoint.ts";
import { withProgressLine } from "../progress.ts";
import { table, writeJson, writeLines } from "../terminal.ts";

function diffLines(diff: CheckpointDiff, listsAll: boolean): string[] {
  const rows = diff.tensors
    .filter(({ status }) => listsAll || status !== "same")
    .map((change) => [
      change.status,
      change.path,
      describeForm(change),
      formatShare(change.relative_change),
      change.max_abs_diff === null ? "" : formatNumber(change.max_abs_diff),
      change.changed_elements === null ? "" : formatCount(change.changed_elements),
      describeChange(change),
    ]);
  const header = ["", "tensor", "type", "relative", "largest", "elements", ""];
  return rows.length > 0 ? table([header, ...rows], "lllrrrl") : [];
}

export const command: Command = {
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
          await writeLines([
            headline,
            ...describePrefixes(diff),
            ...diffLines(diff, call.flag("all")),
          ]);
        }
      }),
    );
  },
};
