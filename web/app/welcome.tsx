import { Files, FolderOpen, Lock, Play } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem } from "#api";
import { NOT_YET } from "../engine/launcher-wire.ts";
import { describeProblem } from "../engine/problem.ts";
import { DROPS_USE_HANDLES, HANDLE_GAP } from "../sources/drop.ts";
import { IS_SINGLE_FILE, pageMark } from "../sources/page-marks.ts";
import { reloadInterval } from "../state/following.ts";
import { launchedFolder, readLaunchedFolder } from "../state/launcher.ts";
import { folders, launcherProblems, pageState, problems } from "../state/loading.ts";
import { CodeBlock, EmptyState, Segments } from "../widgets/controls.tsx";
import { HAS_OWN_DATA, latestAddress, openTypedAddress } from "./addresses.ts";
import { FIRST_EXAMPLE, openExample } from "./examples.ts";
import { chooseFiles, chooseFolder } from "./intake.tsx";
import { NoticeList } from "./notices.tsx";
import { RecentFolders } from "./recent-folders.tsx";
import "./welcome.css";

const DUMP_RECIPES = {
  PyTorch: {
    code: `pip install tensorloupe-*.whl

python -m tensorloupe record \\
    --out debug train.py`,
    advice: "The wheel comes with each release, and the script needs no change. Then drop",
  },
  TensorFlow: {
    code: `import tensorflow as tf

# Compile with jit_compile=False
tf.debugging.experimental.enable_dump_debug_info(
    "debug", tensor_debug_mode="FULL_HEALTH",
    circular_buffer_size=-1)`,
    advice: "Put this before the model is built, then drop",
  },
};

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

const RECORDERS = (["PyTorch", "TensorFlow"] as const).map((name) => [name, name] as const);
const WRITERS = (["PyTorch", "Keras", "TensorFlow"] as const).map((name) => [name, name] as const);

function Recipes() {
  const [recorder, setRecorder] = useState<keyof typeof DUMP_RECIPES>("PyTorch");
  const [writer, setWriter] = useState<keyof typeof LOG_CODE>("PyTorch");
  return (
    <div class="recipes">
      <section>
        <header>
          <h2>Find a NaN</h2>
          <Segments
            label="Framework of the dump"
            value={recorder}
            options={RECORDERS}
            onChange={setRecorder}
          />
        </header>
        <CodeBlock code={DUMP_RECIPES[recorder].code} />
        <p class="muted">
          {DUMP_RECIPES[recorder].advice} <code>debug</code> here.
        </p>
      </section>
      <section>
        <header>
          <h2>Write a log</h2>
          <Segments
            label="Framework of the log"
            value={writer}
            options={WRITERS}
            onChange={setWriter}
          />
        </header>
        <CodeBlock code={LOG_CODE[writer]} />
        <p class="muted">
          Then drop <code>logs</code> here. Any TensorBoard folder works, as does one with{" "}
          <code>metrics.csv</code>, <code>results.csv</code>, <code>progress.csv</code>,{" "}
          <code>trainer_state.json</code> or JSON Lines.
        </p>
      </section>
    </div>
  );
}

function AddressForm() {
  const [text, setText] = useState(latestAddress.value);
  function onSubmit(event: Event) {
    event.preventDefault();
    void openTypedAddress(text.trim());
  }
  return (
    <form class="address-form" onSubmit={onSubmit}>
      <input
        class="text-box"
        inputMode="url"
        aria-label="Address"
        placeholder="https://… of a published folder, an archive, a log or weights"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="button" disabled={!text.trim()}>
        Open address
      </button>
    </form>
  );
}

/** A launcher may be started before the job, so having found nothing yet is no fault. */
const isAboutWaiting = (problem: Problem) =>
  launcherProblems.value.includes(problem) && [NOT_YET, "nothing_found"].includes(problem.code);

function WaitingForLogs({ name }: { name: string }) {
  return (
    <div class="welcome-waiting" role="status">
      <p>
        Waiting for logs in <b>{name}</b>.{" "}
        {reloadInterval.value > 0 ? (
          "They appear here as soon as a job writes them."
        ) : (
          <button type="button" class="link" onClick={readLaunchedFolder}>
            Look again
          </button>
        )}
      </p>
      {problems.value.filter(isAboutWaiting).map((problem) => (
        <p key={problem.path} class="muted">
          {describeProblem(problem)}
        </p>
      ))}
    </div>
  );
}

export function Welcome() {
  const state = pageState.value;
  const singleFile = pageMark("single-file");
  if (HAS_OWN_DATA && state === "loading") return <EmptyState>Reading…</EmptyState>;
  const wasLocal = folders.value.some(({ listing }) => !listing.refetch && !listing.noRefresh);
  return (
    <div class="welcome">
      <div>
        <h1>See what happened in training, and why</h1>
        <p class="lead">
          Tensorloupe opens TensorBoard logs, trainers' CSV and JSON logs, checkpoints, profiles,
          and dumps of PyTorch's or TensorFlow's ops. It draws every point, and names the line where
          a NaN began.
        </p>
        {launchedFolder.value?.isConnected && <WaitingForLogs name={launchedFolder.value.name} />}
        <div class="drop-zone">
          <h2>
            {state === "loading"
              ? "Reading…"
              : "Drop a folder, or a zip or tar archive, anywhere on this page"}
          </h2>
          <div class="drop-actions">
            <button type="button" class="button primary" onClick={() => chooseFolder()}>
              <FolderOpen size={16} /> Choose folder
            </button>
            <button type="button" class="button" onClick={chooseFiles}>
              <Files size={16} /> Choose files
            </button>
            {pageMark("published") === undefined && (
              <button type="button" class="button" onClick={() => openExample(FIRST_EXAMPLE)}>
                <Play size={16} /> Try an example
              </button>
            )}
          </div>
          {!IS_SINGLE_FILE && <AddressForm key={latestAddress.value} />}
          <p class="muted">
            <Lock size={13} /> Nothing is uploaded. Your files are read in this tab, even if the
            browser's folder dialog says “upload”.
          </p>
          {DROPS_USE_HANDLES && <p class="muted">{HANDLE_GAP}</p>}
        </div>
        {state === "error" && !problems.value.every(isAboutWaiting) && (
          <div class="welcome-error" role="alert">
            <NoticeList />
            {wasLocal && (
              <p class="muted">
                Browsers leave symbolic links out. Open the folder that a link points to.
              </p>
            )}
          </div>
        )}
        <RecentFolders />
        <Recipes />
        <div class="welcome-foot muted">
          {!IS_SINGLE_FILE && pageMark("published") === undefined && (
            <p>
              The example is a sweep in PyTorch. There is also{" "}
              <button type="button" class="link" onClick={() => openExample("tensorflow")}>
                one in TensorFlow
              </button>
              .
            </p>
          )}
          {singleFile && (
            <p>
              The whole app is also{" "}
              <a href={singleFile} download="tensorloupe.html">
                one HTML file
              </a>
              , for a machine with no network.
            </p>
          )}
        </div>
      </div>
    </div>
  );
}
