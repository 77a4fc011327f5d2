// Work that takes many steps, as several pages on one engine would ask for it.
import { expect, test } from "vitest";
import { scanCheckpoint } from "../../web/engine/checkpoint-health.ts";
import { Embedding } from "../../web/engine/embedding.ts";
import { runJob, stepsOf } from "../../web/engine/job.ts";
import { bundle, floats } from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const SIZE = 2_500_000;
const ramp = (period) =>
  floats(
    Float32Array.from({ length: SIZE }, (_, i) => i % period),
    [SIZE / 4, 4],
  );
const files = bundle({ a: ramp(10), b: ramp(100) });
const open = async () => (await openFolder(makeFolder(files))).checkpoints[0];

/** The unit as a page sees it whose connection loses some replies, and asks for them again. */
function losing(unit, isLost) {
  let calls = 0;
  return {
    async ask(name, args) {
      if (name !== "job.end" && isLost(args, calls++)) await unit.ask(name, args);
      return unit.ask(name, args);
    },
  };
}

test("two pages on different tensors of one checkpoint take no more steps than each alone", async () => {
  const unit = await open();
  async function view(checkpoint_key) {
    const tensor = { checkpoint_key };
    const options = { steps: 0, onStep: () => options.steps++ };
    await runJob(unit, "checkpoint.check_tensor", { key: checkpoint_key }, options);
    const { mean } = await runJob(unit, "tensor.statistics", tensor, options);
    const square = { of: { tensor }, rows: 1, columns: 1 };
    const { cells } = await runJob(unit, "tensor.heat_map", square, options);
    return { mean, largest: cells[0], steps: options.steps };
  }
  const alone = [await view("a"), await view("b")];
  expect(alone).toEqual([
    { mean: 4.5, largest: 9, steps: 12 },
    { mean: 49.5, largest: 99, steps: 12 },
  ]);
  expect(await Promise.all([view("a"), view("b")])).toEqual(alone);
});

test("two pages prepare different embeddings of one checkpoint at once", async () => {
  const unit = await open();
  const embeddings = ["a", "b"].map(
    (name) => new Embedding(unit, { source: { name, shape: [] }, normalises: false }),
  );
  const facts = await Promise.all(embeddings.map((embedding) => embedding.prepare()));
  expect(facts).toMatchObject(["a", "b"].map((key) => ({ key, points: SIZE / 4 })));
  for (const name of ["a", "b"]) {
    const nearest = await unit.ask("embedding.nearest", { of: { source: { name } }, count: 1 });
    expect(nearest).toHaveLength(1);
  }
});

test("a job whose reply was lost begins again, and counts nothing twice", async () => {
  const unit = await open();
  const isThird = (_, call) => call === 2;
  const { counts } = await runJob(losing(unit, isThird), "tensor.statistics", {
    checkpoint_key: "a",
  });
  expect(counts).toMatchObject({ zero: SIZE / 10, positive: SIZE - SIZE / 10 });
  const health = await scanCheckpoint(losing(unit, (_, call) => call === 0));
  expect(health.tensors.map(({ key }) => key)).toEqual(["a", "b"]);
});

test("a job that is always lost gives up, and pieces of a file are never skipped", async () => {
  const unit = losing(await open(), ({ step }) => step === 1);
  const lost = { problem: { code: "job_lost" } };
  await expect(runJob(unit, "tensor.statistics", { checkpoint_key: "a" })).rejects.toMatchObject(
    lost,
  );
  const steps = stepsOf(unit, "checkpoint.save", { format: "safetensors" });
  await steps.next();
  await expect(steps.next()).rejects.toMatchObject(lost);
});

test("a job that is given up is ended in the engine", async () => {
  const unit = await open();
  const asked = [];
  const watched = { ask: (name, args) => asked.push(args) && unit.ask(name, args) };
  for await (const _ of stepsOf(watched, "tensor.statistics", { checkpoint_key: "a" })) break;
  await expect(unit.ask("tensor.statistics", { job: asked[0].job, step: 1 })).rejects.toMatchObject(
    {
      problem: { code: "job_lost" },
    },
  );
});
