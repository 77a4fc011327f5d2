import { extractCheckpoint } from "../../engine/checkpoint-files.ts";
import { type Command, UsageError } from "../command.ts";
import { CUT_OPTIONS, carryOut, parseCut } from "../cut-options.ts";
import { filesOfBundle, writeBundle } from "../new-files.ts";
import { withCheckpoint } from "../one-checkpoint.ts";
import { replacedIfForced } from "../out-file.ts";

const NO_PREFIX = /(^|[/\\])\.{0,2}$|\.index$|\.data-\d+-of-\d+$/;

export const command: Command = {
  operands: ["PREFIX"],
  options: CUT_OPTIONS,
  usage: [
    [
      "checkpoint extract PREFIX --out PREFIX [--root OBJECT] [--drop OBJECT]... [--dry-run]",
      "Write a new checkpoint of a subtree, or without some objects. OBJECT is like model/encoder.",
    ],
    [
      "checkpoint extract|convert ... --drop-everywhere OBJECT",
      "Drop an object even where another path leads to it.",
    ],
    ["checkpoint extract|convert ... --force", "Replace what --out names, unless it is the input."],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const out = call.text("out") ?? "";
    if (NO_PREFIX.test(out)) {
      throw new UsageError("--out needs the new checkpoint's prefix, such as slim/ckpt.");
    }
    const cut = parseCut(call);
    return withCheckpoint(path, async (unit, loaded) => {
      const replaced = await replacedIfForced(await filesOfBundle(out), loaded, call.flag("force"));
      const plan = await unit.ask("checkpoint.plan_save", { cut });
      await carryOut(call, plan, (watched) => {
        const files = extractCheckpoint(unit, cut);
        return writeBundle(
          out,
          files.map((file) => ({ ...file, pieces: watched(file.pieces) })),
          replaced,
        );
      });
    });
  },
};
