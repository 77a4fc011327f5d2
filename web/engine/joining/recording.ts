// What would show the op at which a NaN begins, in the framework that a training seems to use.
import type { TrainingSummary } from "#api";
import type { Settings } from "./trials.ts";

export type Recording = { text: string; code: string };

const TENSORFLOW: Recording = {
  text:
    "If the model runs on TensorFlow, put this before it is built, run the steps around the " +
    "failure again, and open the dump in Tensorloupe.",
  code:
    "# Turn jit_compile off too: model.compile(..., jit_compile=False)\n" +
    "tf.debugging.experimental.enable_dump_debug_info(\n" +
    '    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1)',
};

const PYTORCH: Recording = {
  text:
    "If the model runs on PyTorch, install Tensorloupe's wheel, run the script under its " +
    "recorder, from a checkpoint before the failure if there is one, and open the dump here.",
  code: "python -m tensorloupe record --out dump train.py",
};

/** Only a guess, since other frameworks borrow both writers. Null without any sign. */
export function frameworkOf({ parts }: TrainingSummary, files: readonly string[]) {
  const wasWrittenBy = (writer: string) =>
    parts.some(({ summary }) => summary.source_writer?.startsWith(writer));
  const has = (name: RegExp) => files.some((path) => name.test(path));
  if (has(/(^|\/)(trainer_state\.json|hparams\.yaml)$/)) return "pytorch";
  if (wasWrittenBy("tensorflow.") || has(/tfevents.*\.v2$/)) return "tensorflow";
  return wasWrittenBy("tensorboard.") ? "pytorch" : null;
}

export function recordingFor(
  training: TrainingSummary,
  files: readonly string[],
  config: Settings,
): Recording | null {
  const framework = config.has("torch_compile") ? "pytorch" : frameworkOf(training, files);
  return framework && (framework === "pytorch" ? PYTORCH : TENSORFLOW);
}
