import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { huggingFaceSweep } from "../support/hugging-face.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const losses = (time, first, last, valueAt) =>
  writer(
    time,
    rows(first, last, (step) => ({ loss: valueAt(step) })),
  );

const sweep = () =>
  makeFolder({
    [`resumed/${eventFile(0)}`]: losses(0, 0, 9, (step) => (step < 8 ? 1 : NaN)),
    [`resumed/${eventFile(1)}`]: losses(100, 5, 7, () => 0.5),
    "table/metrics.csv": "step,loss,acc\n1,2,\n2,1.5,0.25\n",
    "table/hparams.yaml":
      "lr: 3e-4\nhub_token: hf_abcdefghijklmnopqrstuvwxyzABCDEFGH\ndata: {flip: true}\n",
    "data/results.csv": "name,score\na,1\n",
  });

test("gives each training's config and metrics, and a superseded NaN is no error", async () => {
  const { status, stdout, json } = await tensorloupe("check", sweep(), "--json");
  expect(status).toBe(0);
  expect(json()).toMatchObject({
    runs: [
      {
        name: "resumed",
        config: {},
        metrics: { loss: { count: 8, superseded: 5, last: 0.5, last_step: 7 } },
      },
      {
        name: "table",
        config: { lr: 3e-4, "data.flip": true },
        metrics: { loss: { count: 2, last: 1.5, last_step: 2 }, acc: { count: 1, last: 0.25 } },
      },
    ],
    findings: [{ kind: "restart", level: "warning", run: "resumed", step: 5 }],
  });
  expect(json().findings[0].other_signs[0]).toContain("loss is NaN at step 8");
  expect(stdout).not.toContain("hf_abc");
});

test.each([
  ["a loss that stays NaN", (step) => (step < 5 ? 1 : NaN), 3, "error"],
  ["one that recovers", (step) => (step === 5 ? NaN : 1), 0, "warning"],
])("%s exits with its status", async (_, valueAt, expected, level) => {
  const { status, json } = await tensorloupe(
    "check",
    makeFolder({ [eventFile()]: losses(0, 0, 9, valueAt) }),
    "--json",
  );
  expect(status).toBe(expected);
  expect(json().findings).toMatchObject([
    { kind: "non_finite", level, run: ".", tag: "loss", step: 5 },
  ]);
});

test("explains a diverged run by its siblings and its checkpoints, and names the best", async () => {
  const { status, json, stdout } = await tensorloupe(
    "check",
    huggingFaceSweep(),
    "--json",
    "--brief",
  );
  expect(status).toBe(3);
  expect(json()).toMatchObject({
    summary: "1 error and 0 warnings in 3 runs.",
    best: { run: "warm", metric: "eval/loss", goal: "min", step: 200 },
    findings: [
      {
        kind: "diverged",
        run: "hot",
        config_difference: {
          siblings: ["cool", "warm"],
          settings: [{ key: "learning_rate", value: "0.03", healthy: ["0.001", "0.003"] }],
        },
        checkpoint: { name: "hot/checkpoint-100", step: 100, health: "healthy" },
      },
    ],
  });
  expect(json().runs).toBeUndefined();
  expect(stdout).not.toContain("hf_");
});

test("in the example, no checkpoint from after the fall began is offered, and the dump speaks", async () => {
  const [finding] = (await tensorloupe("check", "public/example", "--json")).json().findings;
  // Its weights are finite, but validation/loss is back at its first value by then.
  expect(finding.checkpoint).toMatchObject({
    name: null,
    message: expect.stringContaining("earliest checkpoint is checkpoints/lr_0.3/ckpt-100"),
  });
  expect(finding.dump.verdict).toContain("Log at train.py:52");
  expect(finding.recording).toBeUndefined();
});

test("checkpoints are placed on a curve that ends in a long stretch of NaN", async () => {
  const saved = (step) => [`run/step-${step}.safetensors`, safetensors({ w: f32([1], [1]) })];
  const logs = makeFolder({
    [`run/${eventFile()}`]: losses(0, 1, 400, (step) => (step < 220 ? 2 : NaN)),
    ...Object.fromEntries([100, 200, 300, 400].map(saved)),
  });
  const [finding] = (await tensorloupe("check", logs, "--json")).json().findings;
  expect(finding.checkpoint.name).toBe("run/step-200.safetensors");
});

test.each([
  ["error", 0],
  ["warning", 3],
  ["error,restart", 3],
  ["stall", 0],
  ["never", 0],
  ["restarts", 2],
])("with a restart alone, --fail-on %s exits with %d", async (choice, status) => {
  expect(await tensorloupe("check", sweep(), "--fail-on", choice)).toMatchObject({ status });
});

test("a run that cannot be judged is not called healthy, and an unread file is named", async () => {
  const logs = makeFolder({ [eventFile()]: losses(0, 0, 1, () => 1), "notes.txt": "hello" });
  expect((await tensorloupe("check", logs, "--brief")).stdout).toBe(
    "Too few points of a loss or a score to tell whether it learns: the folder itself.\n" +
      "1 file was not read: notes.txt.\nNo run could be judged.\n",
  );
});

test("in Markdown, text from files stays text", async () => {
  const tag = "loss <img src=x> [a](b) `c` @someone #1 www.example.org\n# d";
  const logs = makeFolder({
    [`*run*/${eventFile()}`]: writer(
      0,
      rows(0, 9, (step) => ({ [tag]: step < 5 ? 1 : NaN })),
    ),
  });
  const { status, stdout } = await tensorloupe("check", logs, "--markdown");
  expect(status).toBe(3);
  expect(stdout).toContain(
    "### Error: NaN or Inf in `*run*`\n\n" +
      "loss `<img` `src=x>` `[a](b)` `` `c` `` `@someone` `#1` `www.example.org\\u000a#` d is NaN at step 5",
  );
});

test.each([
  ["holds no dump", sweep, "tensorloupe check"],
  ["is not there", () => "no/such", "cannot be read"],
])("why --json prints JSON for a folder that %s", async (_, folder, cause) => {
  const { status, json } = await tensorloupe("why", folder(), "--json");
  expect(status).toBe(1);
  expect(json()).toEqual({ dumps: [], error: expect.stringContaining(cause) });
});

test("export and inspect keep TensorBoard's runs, with text logs beside them", async () => {
  const logs = sweep();
  const exported = (await tensorloupe("export", logs, "--format", "json")).json();
  expect(exported.runs.map(({ name, tags }) => [name, tags.loss.events.length])).toEqual([
    ["resumed", 13],
  ]);
  expect(exported.text_logs).toMatchObject([
    {
      name: "table/metrics.csv",
      training: "table",
      tags: { acc: [{ step: 2, wall_time: null, value: 0.25, superseded: false }] },
    },
  ]);
  expect((await tensorloupe("inspect", logs, "--json")).json()).toMatchObject({
    runs: [{ name: "resumed" }],
    text_logs: [{ name: "table/metrics.csv", tags: { loss: { count: 2, min: 1.5, max: 2 } } }],
  });
});

test("a table has each tag of a text log once, and never under the name of rows from event files", async () => {
  const logs = makeFolder({
    [`both/${eventFile()}`]: losses(0, 1, 2, () => 1),
    "both/results.csv": "epoch,loss,lr\n1,1,0.5\n2,1,0.5\n",
    [`longer/${eventFile()}`]: losses(10, 1, 1, () => 1),
    "longer/results.csv": "epoch,loss\n1,1\n2,nan\n",
  });
  const lines = (await tensorloupe("export", logs, "--format", "csv")).stdout.trim().split("\n");
  expect(lines.slice(1).map((line) => line.replace(/,17\d+,/, ",TIME,"))).toEqual([
    "both,loss,1,TIME,1,false",
    "both,loss,2,TIME,1,false",
    "longer,loss,1,TIME,1,false",
    "both,lr,1,,0.5,false",
    "both,lr,2,,0.5,false",
    "longer/results.csv,loss,1,,1,false",
    "longer/results.csv,loss,2,,NaN,false",
  ]);
});
