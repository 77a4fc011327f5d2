import { useState } from "preact/hooks";
import { frameworkOf } from "../../engine/joining/recording.ts";
import type { Named, OpenRun } from "../../state/units.ts";
import { CodeBlock, Segments } from "../../widgets/controls.tsx";

const CODE = {
  pytorch: `from torch.profiler import profile, schedule, tensorboard_trace_handler
with profile(schedule=schedule(wait=1, warmup=1, active=3, repeat=1),
             on_trace_ready=tensorboard_trace_handler(logdir),
             profile_memory=True, record_shapes=True, with_stack=True) as profiler:
    for batch in loader:
        train_step(batch)
        profiler.step()`,
  tensorflow: `# On a CPU, set TF_CPU_ALLOCATOR_USE_BFC=true before importing TensorFlow.
# In Keras: model.fit(..., callbacks=[keras.callbacks.TensorBoard(logdir, profile_batch=(5, 8))])
with tf.profiler.experimental.Profile(logdir):
    for step in range(3):
        with tf.profiler.experimental.Trace("train", step_num=step, _r=1):
            train_step(next(batches))`,
  session: `options = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.FULL_TRACE)
trace = tf.compat.v1.RunMetadata()
session.run(train_op, feed, options=options, run_metadata=trace)
with tf.compat.v1.summary.FileWriter(logdir, session.graph) as writer:
    writer.add_run_metadata(trace, "step100", 100)`,
};
type Way = keyof typeof CODE;

const WAYS = [
  ["pytorch", "PyTorch"],
  ["tensorflow", "TensorFlow, Keras"],
  ["session", "A session"],
] as const;

/** TensorFlow 2 ends the names of its event files in ".v2", and a session's writer does not. */
function likelyWay(owner: Named<unknown> | OpenRun): Way {
  if (!("training" in owner)) return "tensorflow";
  const { files } = owner.unit.plan;
  if (frameworkOf(owner.training.summary, files) === "pytorch") return "pytorch";
  return files.some((path) => path.endsWith(".v2")) ? "tensorflow" : "session";
}

export function HowToRecord({ owner }: { owner: Named<unknown> }) {
  const [way, setWay] = useState(() => likelyWay(owner));
  return (
    <div class="memory-how">
      <div>
        <Segments label="Framework" value={way} options={WAYS} onChange={setWay} />
      </div>
      <CodeBlock code={CODE[way]} />
    </div>
  );
}
