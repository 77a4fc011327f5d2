import { join } from "node:path";
import { expect, test } from "vitest";
import { zip } from "../support/archives.mjs";
import { plainCheckpoint } from "../support/bundles.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const SERIES = "tests/fixtures/checkpoints/series";
const KERNEL = "model/encoder/layers/1/kernel/.ATTRIBUTES/VARIABLE_VALUE";
const DATA = "c.data-00000-of-00001";
const verify = (...args) => tensorloupe("checkpoint", "verify", ...args);
const diff = (...args) => tensorloupe("checkpoint", "diff", ...args);

test("verify passes a healthy checkpoint, and fails one with a NaN", async () => {
  expect(await verify(`${SERIES}/ckpt-10`)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^ckpt-10: OK: \d+ tensors, checksums match, no NaN or Inf/),
    stderr: "",
  });
  const { status, stdout } = await verify(`${SERIES}/ckpt-11`);
  expect(status).toBe(1);
  expect(stdout).toMatch(/layers\/1\/kernel.*1 NaN of 32/);
});

test("verify finds where in a series a tensor went bad", async () => {
  const { status, json } = await verify(SERIES, "--json");
  expect(status).toBe(1);
  expect(json().series).toEqual([
    {
      checkpoints: ["ckpt-9", "ckpt-10", "ckpt-11"],
      first_bad: "ckpt-11",
      last_healthy: "ckpt-10",
      tensors: [
        {
          key: KERNEL,
          path: "model/encoder/layers/1/kernel",
          status: "nan",
          first_bad: "ckpt-11",
          last_good: "ckpt-10",
        },
      ],
      first_to_grow: null,
      flagged: [],
    },
  ]);
});

test.each([
  ["a flipped bit", (files) => files[DATA].writeUInt8(1, 0), /fails its checksum/],
  ["a missing shard", (files) => delete files[DATA], /c\.data-00000-of-00001/],
  ["a missing index", (files) => delete files["c.index"], /index is missing/],
  ["a ruined index", (files) => files["c.index"].fill(7), /c\.index/],
])("verify fails on %s, even beside a sound checkpoint", async (_, spoil, message) => {
  const tensors = { w: Float32Array.of(1, 2) };
  const files = { ...plainCheckpoint("c", tensors), ...plainCheckpoint("sound", tensors) };
  spoil(files);
  const { status, stdout, stderr } = await verify(makeFolder(files));
  expect(status).toBe(1);
  expect(stdout).toContain("sound: OK");
  expect(stderr).toMatch(message);
});

test("diff lists the changes, and takes a folder's latest checkpoint", async () => {
  const { status, stdout, stderr } = await diff(`${SERIES}/ckpt-10`, SERIES);
  expect(status).toBe(0);
  expect(stderr).toContain("Took the latest, ckpt-11");
  expect(stdout.split("\n")[2]).toMatch(/changed +model\/encoder\/layers\/1\/kernel.*1 became NaN/);
});

test("diff --json spells an infinite change", async () => {
  const folder = "tests/fixtures/comparisons";
  const found = (await diff(`${folder}/before`, `${folder}/after`, "--json")).json();
  expect(found.counts).toMatchObject({ added: 1, removed: 1, renamed: 3, changed: 7, same: 3 });
  expect(found.tensors.find(({ key }) => key === "bias").relative_change).toBe("Infinity");
});

test("neither bookkeeping nor a NaN in data fails verify, and neither is passed over in silence", async () => {
  const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }\n";
  const rewards = Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1"),
    Buffer.from(Float32Array.of(Number.NaN).buffer),
  ]);
  const folder = makeFolder({
    ...plainCheckpoint("c", {
      w: Float32Array.of(1),
      best_loss: Float32Array.of(Number.POSITIVE_INFINITY),
    }),
    "evaluations.npz": zip({ "rewards.npy": rewards }),
  });
  const { status, stdout } = await verify(folder);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /^c: OK.*\n.*\n +best_loss.*1 \+Inf of 1: bookkeeping\nevaluations.npz: NOT CHECKED/,
  );
  expect((await verify(join(folder, "evaluations.npz"))).status).toBe(1);
});

test("inspect shows a training state's epoch and values, and what its pickle names", async () => {
  const { stdout } = await tensorloupe("inspect", "tests/fixtures/weights/torch/numbered.pt");
  expect(stdout).toMatch(/^Checkpoint numbered.pt: epoch 3, \d+ tensors/);
  expect(stdout).toMatch(/\n +model\.0\.weight\.exp_avg +float32 +\[3, 2\]/);
  expect(stdout).toMatch(/\n +args\.name +größe\n/);
  expect(stdout).toContain("which were not run\n  argparse.Namespace\n");
});
