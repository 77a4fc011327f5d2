import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";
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
  expect(json().findings[0].message).toContain("loss is NaN at step 8");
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
