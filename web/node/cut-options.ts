// What `checkpoint extract` and `checkpoint convert` share.
import type { Cut, SavePlan } from "#api";
import type { Pieces } from "../engine/checkpoint-files.ts";
import { counted, formatBytes } from "../engine/format.ts";
import { type Call, UsageError } from "./command.ts";
import { withProgressLine } from "./progress.ts";
import { warn, writeLines } from "./terminal.ts";

export const CUT_OPTIONS = {
  out: "text",
  root: "text",
  drop: "list",
  "drop-everywhere": "list",
  "dry-run": "flag",
  force: "flag",
} as const;

export function parseCut(call: Call): Cut {
  const cut = {
    root: call.text("root") ?? "",
    drop: call.list("drop"),
    drop_everywhere: call.list("drop-everywhere"),
  };
  if ([...cut.drop, ...cut.drop_everywhere].includes("")) {
    throw new UsageError("An object to drop needs a path, such as optimizer.");
  }
  return cut;
}

function warnOfSurprises({ notes, survivors }: SavePlan): void {
  for (const note of notes) warn(note);
  for (const { dropped, path } of survivors) {
    warn(`'${dropped}' stays, because it is also '${path}'. --drop-everywhere would remove it.`);
  }
}

function describeOutcome(plan: SavePlan, out: string, isDryRun: boolean): Promise<void> {
  const content = `${counted(plan.tensors, "tensor")} (${formatBytes(plan.bytes)})`;
  if (!isDryRun) return writeLines([`Wrote ${content} to ${out}`]);
  const rest = plan.tensors - plan.first.length;
  return writeLines([
    `Would write ${content} to ${out}`,
    ...plan.first.map(({ key }) => `  ${key}`),
    ...(rest > 0 ? [`  and ${counted(rest, "other")}`] : []),
  ]);
}

/** Calls `write`, unless this is a dry run, with a function that shows the progress of pieces. */
export async function carryOut(
  call: Call,
  plan: SavePlan,
  write: (watched: (pieces: Pieces) => Pieces) => Promise<void>,
): Promise<void> {
  const out = call.text("out") ?? "";
  warnOfSurprises(plan);
  if (!call.flag("dry-run")) {
    await withProgressLine(out, (onProgress) => {
      let bytesDone = 0;
      return write(async function* (pieces) {
        for await (const piece of pieces) {
          bytesDone += piece.length;
          onProgress({ bytesDone, bytes: plan.bytes });
          yield piece;
        }
      });
    });
  }
  await describeOutcome(plan, out, call.flag("dry-run"));
}
