import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { asyncBufferFromFile } from "hyparquet/src/node.js";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const events = (values) =>
  writer(
    0,
    rows(0, 1, () => values),
  );

const sweep = () =>
  makeFolder({
    [`lr=0.1/train/${eventFile()}`]: events({ loss: 1, "grad/a": 2, "grad/b": 3 }),
    [`lr=0.1/validation/${eventFile()}`]: events({ loss: 4 }),
    [`lr=001/${eventFile()}`]: events({ val_loss: 5, loss: Number.NaN }),
    "text/metrics.csv": "step,acc,loss\n0,6,7\n",
  });

async function pairsOf(logs, ...flags) {
  const { stdout } = await tensorloupe("export", logs, "--format=csv", ...flags);
  const lines = stdout.split("\n").slice(1, -1);
  return [...new Set(lines.map((line) => line.split(",", 2).join(" ")))];
}

test("--run and --tag match whole names, with * for any text", async () => {
  const logs = sweep();
  expect(await pairsOf(logs, "--tag=loss")).toEqual([
    ...["lr=0.1/train loss", "lr=0.1/validation loss", "lr=001 loss", "text loss"],
  ]);
  expect(await pairsOf(logs, "--run=*/train", "--run=text", "--tag=grad/*", "--tag=acc")).toEqual([
    ...["lr=0.1/train grad/a", "lr=0.1/train grad/b", "text acc"],
  ]);
  // The name of a training stands for its runs, and its dot for a dot.
  expect(await pairsOf(logs, "--run=lr=0.1", "--tag=*loss")).toEqual([
    ...["lr=0.1/train loss", "lr=0.1/validation loss"],
  ]);
});

test("JSON and Parquet take the same filters", async () => {
  const logs = sweep();
  const flags = ["--tag=val_loss", "--tag=acc"];
  const { runs, text_logs } = JSON.parse((await tensorloupe("export", logs, ...flags)).stdout);
  expect([...runs, ...text_logs].map(({ name, tags }) => [name, Object.keys(tags)])).toEqual([
    ["lr=001", ["val_loss"]],
    ["text/metrics.csv", ["acc"]],
  ]);
  const out = join(logs, "../out.parquet");
  await tensorloupe("export", logs, "--out", out, ...flags);
  const table = await parquetReadObjects({ file: await asyncBufferFromFile(out) });
  expect(table.map(({ value }) => value)).toEqual([5, 5, 6]);
});

test("a name that matches nothing is reported, and is a wrong call if nothing else matches", async () => {
  const logs = sweep();
  const message = "No scalar is named 'los'. There are: 'acc', 'loss'.";
  const call = ["export", logs, "--format=csv", "--run=text", "--tag=los"];
  expect(await tensorloupe(...call)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
  expect(await tensorloupe(...call, "--tag=acc")).toMatchObject({
    status: 0,
    stderr: `${message}\n`,
  });
});

test("check --run judges only those trainings", async () => {
  const logs = sweep();
  expect((await tensorloupe("check", logs)).status).toBe(3);
  const { status, stdout } = await tensorloupe("check", logs, "--json", "--run=lr=0.1");
  expect([status, JSON.parse(stdout).runs.map(({ name }) => name)]).toEqual([0, ["lr=0.1"]]);
});
