// The cost of recording a PyTorch step, beside that of detect_anomaly.
import { join } from "node:path";
import { pythonWithPyTorch } from "../../scripts/setup/pytorch.mjs";
import { timeProgram } from "./command.mjs";
import { duration, shareRow } from "./figures.mjs";

export function recorder({ rounds }) {
  const script = join(import.meta.dirname, "time_recorder.py");
  const { plain, recorded, anomaly } = JSON.parse(
    timeProgram(pythonWithPyTorch(), [script, `${rounds}`]).stdout,
  );
  const peers = `\`detect_anomaly\` ${(anomaly / plain).toFixed(2)}× the plain step of`;
  return [shareRow("A recorded PyTorch step", [recorded, plain], duration, peers, 1.7)];
}
