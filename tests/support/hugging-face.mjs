// The output folders of three Trainer jobs, laid out as Transformers writes them.
import { makeFolder } from "./records.mjs";
import { f32, safetensors } from "./safetensors.mjs";
import { summary } from "./summaries.mjs";
import { eventFile, writer } from "./trainings.mjs";

const RATES = { cool: 0.001, warm: 0.003, hot: 0.03 };

/** "hot" diverges after step 120, and its weights hold a NaN from step `firstBad` on. */
export function huggingFaceSweep({ firstBad = Number.POSITIVE_INFINITY } = {}) {
  const files = {};
  for (const [name, learning_rate] of Object.entries(RATES)) {
    const lossAt = (step) =>
      (name === "cool" ? 1.5 : 1) +
      2 * Math.exp(-step / 40) +
      Math.sin(step) / 50 +
      (name === "hot" ? Math.max(step - 120, 0) / 5 : 0);
    const rows = Array.from({ length: 40 }, (_, i) => 5 * (i + 1)).map((step) => [
      step,
      { "train/loss": lossAt(step), ...(step % 25 === 0 && { "eval/loss": lossAt(step) + 0.2 }) },
    ]);
    const args = {
      learning_rate,
      warmup_steps: 10,
      seed: 42,
      output_dir: name,
      run_name: name,
      logging_dir: `${name}/runs/Jan01_trainer-0`,
      hub_token: `hf_${name.padEnd(34, "x")}`,
    };
    const [head, ...records] = writer(0, rows);
    files[`${name}/runs/Jan01_trainer-0/${eventFile()}`] = [
      head,
      summary.text("args/text_summary", 0, JSON.stringify(args, null, 2)),
      records,
    ];
    for (const global_step of [50, 100, 150, 200]) {
      const folder = `${name}/checkpoint-${global_step}`;
      const log_history = rows
        .filter(([step]) => step <= global_step)
        .map(([step, values]) => ({ step, loss: values["train/loss"] }));
      const weight = name === "hot" && global_step >= firstBad ? Number.NaN : 1;
      files[`${folder}/trainer_state.json`] = JSON.stringify({ global_step, log_history });
      files[`${folder}/model.safetensors`] = safetensors({ weight: f32([weight, 2]) });
    }
  }
  return makeFolder(files);
}
