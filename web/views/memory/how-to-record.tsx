import { CodeBlock } from "../../widgets/controls.tsx";

const CODE = `options = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.FULL_TRACE)
trace = tf.compat.v1.RunMetadata()
session.run(train_op, feed, options=options, run_metadata=trace)
with tf.compat.v1.summary.FileWriter(logdir, session.graph) as writer:
    writer.add_run_metadata(trace, "step100", 100)`;

export function HowToRecord() {
  return (
    <div class="memory-how">
      <p>
        Only a session records a step. In TensorFlow 2, build the step within{" "}
        <code>tf.Graph().as_default()</code> and run it in a <code>tf.compat.v1.Session</code>.
      </p>
      <CodeBlock code={CODE} />
    </div>
  );
}
