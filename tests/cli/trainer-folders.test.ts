// The folders that Hugging Face's Trainer saves. A file's content decides its format, so safetensors
// can stand in for the optimizer's pickle.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors, sharded } from "../support/safetensors.mjs";

function saved(step, optimizer) {
  const files = {
    ...sharded({ "a.weight": f32([1, step]) }, { "b.weight": f32([2]) }),
    "optimizer.pt": optimizer,
    "trainer_state.json": JSON.stringify({ epoch: step / 10, global_step: step, log_history: [] }),
  };
  return Object.fromEntries(
    Object.entries(files).map(([name, bytes]) => [`checkpoint-${step}/${name}`, bytes]),
  );
}

const moment = (value) => safetensors({ "state.0.exp_avg": f32([value, 1]) });

test("verify takes a folder as one checkpoint, which its optimizer can make bad", async () => {
  const folder = makeFolder({ ...saved(9, moment(1)), ...saved(10, moment(Number.NaN)) });
  const { status, json } = await tensorloupe("checkpoint", "verify", folder, "--json");
  expect(status).toBe(1);
  expect(json().series).toMatchObject([
    {
      checkpoints: ["checkpoint-9", "checkpoint-10"],
      last_healthy: "checkpoint-9",
      tensors: [{ key: "state.0.exp_avg", path: "optimizer.state.0.exp_avg", status: "nan" }],
      flagged: [{ path: "b.weight", flags: ["never_changes"] }],
    },
  ]);
});

test.each([
  ["empty", ""],
  ["cut short", moment(1).subarray(0, 20)],
])("a folder whose optimizer is %s is not the last healthy one", async (_, optimizer) => {
  const folder = makeFolder({ ...saved(9, moment(1)), ...saved(10, optimizer) });
  const { status, stdout } = await tensorloupe("checkpoint", "verify", folder);
  expect(status).toBe(1);
  expect(stdout).toContain("checkpoint-10: FAILED: optimizer.pt cannot be read");
  expect(stdout).toContain("The last healthy one is checkpoint-9.");
});

test("export lists each file, and for convert the folder stands for its model", async () => {
  const folder = makeFolder(saved(9, moment(1)));
  const { checkpoints } = (await tensorloupe("export", folder, "--format", "json")).json();
  expect(checkpoints.map(({ name }) => name)).toEqual([
    "checkpoint-9/model.safetensors.index.json",
    "checkpoint-9/optimizer.pt",
  ]);
  const out = join(makeFolder({}), "model.safetensors");
  await tensorloupe("checkpoint", "convert", join(folder, "checkpoint-9"), "--out", out);
  const file = readFileSync(out);
  const header = JSON.parse(file.toString("utf8", 8, 8 + file.readUInt32LE()));
  expect(Object.keys(header)).toEqual(["__metadata__", "a.weight", "b.weight"]);
});
