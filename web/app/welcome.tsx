import { Files, FolderOpen, Lock, Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { exampleFolder } from "../sources/example.ts";
import { addFolder, pageState } from "../state/loading.ts";
import { CodeBlock, Segments } from "../widgets/controls.tsx";
import { chooseFiles, chooseFolder } from "./intake.tsx";
import { NoticeList } from "./notices.tsx";
import "./welcome.css";

const DUMP_CODE = `import tensorflow as tf

tf.debugging.experimental.enable_dump_debug_info(
    "debug", tensor_debug_mode="FULL_HEALTH",
    circular_buffer_size=-1)`;

const LOG_CODE = {
  PyTorch: `from torch.utils.tensorboard import SummaryWriter

writer = SummaryWriter("logs/run_1")
for step, loss in enumerate(losses):
    writer.add_scalar("loss", loss, step)`,
  Keras: `import keras

model.fit(x, y, epochs=10, callbacks=[
    keras.callbacks.TensorBoard("logs/run_1"),
])`,
  TensorFlow: `import tensorflow as tf

writer = tf.summary.create_file_writer("logs/run_1")
with writer.as_default():
    tf.summary.scalar("loss", loss, step=step)`,
};

const WRITERS = (["PyTorch", "Keras", "TensorFlow"] as const).map((name) => [name, name] as const);

function Recipes() {
  const [writer, setWriter] = useState<keyof typeof LOG_CODE>("PyTorch");
  return (
    <div class="recipes">
      <section>
        <header>
          <h2>Record a dump, to find a NaN</h2>
        </header>
        <CodeBlock code={DUMP_CODE} />
        <p class="muted">
          Put this before the model is built, then drop <code>debug</code> here.
        </p>
      </section>
      <section>
        <header>
          <h2>Write a log</h2>
          <Segments label="Framework" value={writer} options={WRITERS} onChange={setWriter} />
        </header>
        <CodeBlock code={LOG_CODE[writer]} />
        <p class="muted">
          Then drop <code>logs</code> here. Any TensorBoard folder works.
        </p>
      </section>
    </div>
  );
}

export function Welcome() {
  const state = pageState.value;
  return (
    <div class="welcome">
      <div>
        <h1>See what happened in training, and why</h1>
        <p class="lead">
          Tensorloupe opens TensorBoard log folders and TensorFlow debugger dumps. It draws every
          point, and names the line where a NaN began.
        </p>
        <div class="drop-zone">
          <h2>
            {state === "loading" ? "Reading…" : "Drop a log folder or a dump anywhere on this page"}
          </h2>
          <div class="drop-actions">
            <button type="button" class="button primary" onClick={() => chooseFolder()}>
              <FolderOpen size={16} /> Choose folder
            </button>
            <button type="button" class="button" onClick={chooseFiles}>
              <Files size={16} /> Choose files
            </button>
            <button type="button" class="button" onClick={() => addFolder(exampleFolder)}>
              <Play size={16} /> Try an example
            </button>
          </div>
          <p class="muted">
            <Lock size={13} /> Nothing is uploaded. Your files are read in this tab, even if the
            browser's folder dialog says “upload”.
          </p>
        </div>
        {state === "error" && (
          <div class="welcome-error" role="alert">
            <NoticeList />
            <p class="muted">
              Browsers leave symbolic links out. Open the folder that a link points to.
            </p>
          </div>
        )}
        <Recipes />
      </div>
    </div>
  );
}
