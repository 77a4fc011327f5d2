import { arrayFile } from "../../engine/checkpoint-files.ts";
import { type Command, UsageError } from "../command.ts";
import { CUT_OPTIONS, carryOut, parseCut } from "../cut-options.ts";
import { writeFilesAndFolders } from "../new-files.ts";
import { withCheckpoint } from "../one-checkpoint.ts";
import { replacedIfForced } from "../out-file.ts";

const FORMATS = ["npy", "npz", "safetensors"] as const;

export const command: Command = {
  operands: ["PREFIX"],
  options: CUT_OPTIONS,
  usage: [
    [
      "checkpoint convert PREFIX --out FILE [--root OBJECT] [--drop OBJECT]... [--dry-run]",
      "Save tensors as FILE.safetensors or FILE.npz, or one tensor as FILE.npy.",
    ],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const out = call.text("out") ?? "";
    const format = FORMATS.find((ending) => out.toLowerCase().endsWith(`.${ending}`));
    if (!format)
      throw new UsageError("--out needs a file that ends in .safetensors, .npz or .npy.");
    const request = { cut: parseCut(call), format };
    return withCheckpoint(path, async (unit, loaded) => {
      const replaced = await replacedIfForced([out], loaded, call.flag("force"));
      const plan = await unit.ask("checkpoint.plan_save", request);
      await carryOut(call, plan, (watched) =>
        writeFilesAndFolders([{ path: out, pieces: watched(arrayFile(unit, request)) }], replaced),
      );
    });
  },
};
