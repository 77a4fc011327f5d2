// Which checkpoints make a series, in which order, and what their scans say together.
import { expect, test } from "vitest";
import { describeHealth, scanCheckpoint } from "../../web/engine/checkpoint-health.ts";
import {
  groupSeries,
  judgeSeries,
  milestonesOf,
} from "../../web/engine/joining/checkpoint-series.ts";
import {
  byFirstTrouble,
  describeGrowth,
  layerTrends,
} from "../../web/engine/joining/layer-trends.ts";
import { load, localPool } from "../../web/node/load.ts";
import { plainCheckpoint } from "../support/bundles.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";

const pool = localPool("build/wasm/core.wasm");
const seriesIn = async (files) =>
  groupSeries(
    (await load(pool, makeFolder(files), ["checkpoint"], [], true)).summarised("checkpoint"),
  );
const namesOf = (all) => all.map((series) => series.map(({ name }) => name));
const scalar = (value) => f32([value], []);
const model = (more = {}) => safetensors({ w: f32([1, 2, 3, 4], [2, 2]), ...more });
const INF = Number.POSITIVE_INFINITY;

async function judged(files) {
  const [series, ...others] = await seriesIn(files);
  expect(others).toEqual([]);
  const scanned = [];
  for (const { name, unit } of series)
    scanned.push({ checkpoint: name, health: await scanCheckpoint(unit) });
  return { ...judgeSeries(scanned), scans: scanned.map(({ health }) => health) };
}

test.each([
  [["r/ckpt-9.pt", "r/ckpt-10.pt"]],
  [["e3/model.pt", "e12/model.pt"]],
  [["w.02-0.52.h5", "w.03--1e-05.h5", "w.04-nan.h5", "w.05-inf.h5"]],
  [["loss0.9_epoch1.pt", "loss0.2_epoch2.pt", "lossnan_epoch3.pt"]],
  [["epoch=1-step=900-acc=91.ckpt", "epoch=2-step=100-acc=7.ckpt"]],
  [["step_5_a3f9.pt", "step_10_best.pt", "step_15.pt"]],
  [["step-5/gpt2.fp16.pt", "step-10/gpt2.fp16.pt"]],
  [["checkpoints/9/model.pt", "checkpoints/10/model.pt"]],
  [["model2.pt", "model10.pt"]],
])("%j are one series, in this order", async (names) => {
  const files = Object.fromEntries(names.toReversed().map((name) => [name, model()]));
  expect(namesOf(await seriesIn(files))).toEqual([names]);
});

test.each([
  [["seed1/final.pt", "seed2/final.pt"]],
  [["model_seed1.pt", "model_seed2.pt"]],
  [["fold0.h5", "fold1.h5"]],
  [["1/model.pt", "2/model.pt"]],
  [["r1/ckpt-1.pt", "r2/ckpt-2.pt"]],
  [["lr0.01_epoch3.pt", "lr0.1_epoch4.pt"]],
  [["resnet18_epoch3.pt", "resnet34_epoch4.pt"]],
  [["version_0/last.ckpt", "version_1/last.ckpt"]],
  [["mp_rank_00_model.pt", "mp_rank_01_model.pt"]],
  [["5_net_D.pth", "5_net_G.pth"]],
])("%j are no series", async (names) => {
  const files = Object.fromEntries(names.map((name) => [name, model()]));
  expect(namesOf(await seriesIn(files))).toEqual(names.map((name) => [name]));
});

test("a stored step gives the last and the best their places", async () => {
  const at = (step) => model({ global_step: scalar(step) });
  const [series, ...others] = await seriesIn({
    "ckpt-1.pt": at(100),
    "ckpt-2.pt": at(200),
    "best.pt": at(150),
    "last.pt": at(230),
  });
  expect(others).toEqual([]);
  expect(milestonesOf(series).map(({ checkpoint, step }) => [checkpoint.name, step])).toEqual([
    ["ckpt-1.pt", 100],
    ["best.pt", 150],
    ["ckpt-2.pt", 200],
    ["last.pt", 230],
  ]);
});

test("the state file orders a series whose steps began again, and whose names differ", async () => {
  const names = ["ckpt-900", "ckpt-1000", "warm-100", "warm-200"];
  const files = names.map((name) =>
    plainCheckpoint(name, { w: Float32Array.of(name === "warm-200" ? Number.NaN : 1) }),
  );
  const listed = names.map((name) => `all_model_checkpoint_paths: "${name}"\n`).join("");
  const checkpoint = `model_checkpoint_path: "warm-200"\n${listed}`;
  expect(await judged(Object.assign({ checkpoint }, ...files))).toMatchObject({
    firstBad: "warm-200",
    lastHealthy: "warm-100",
  });
});

test.each([
  ["best_loss", scalar(INF)],
  ["early_stopping.bestScore", scalar(-INF)],
  ["val_loss", scalar(Number.NaN)],
  ["observer.min_val", f32([INF, INF])],
  ["attn.causal_mask", f32([0, -INF, 0, 0], [2, 2])],
])("%s makes no checkpoint bad, and is named", async (name, tensor) => {
  const weights = (value) => f32([1, 2, 3, 4, 5, value], [2, 3]);
  const { firstBad, lastHealthy, scans } = await judged({
    "ckpt-1.pt": safetensors({ w: weights(6), [name]: tensor }),
    "ckpt-2.pt": safetensors({ w: weights(INF), [name]: tensor }),
  });
  expect([firstBad, lastHealthy]).toEqual(["ckpt-2.pt", "ckpt-1.pt"]);
  expect(describeHealth(scans[0])).toBe("2 tensors, no NaN or Inf but in 1 for bookkeeping");
});

test.each([
  ["logit_scale", scalar(INF)],
  ["loss.weight", f32([1, INF])],
  ["metric_fc.bias", f32([1, Number.NaN])],
  ["best_model.fc.bias", f32([1, Number.NaN])],
  ["callbacks.ema.kernel", f32([1, 2, 3, Number.NaN], [2, 2])],
  ["attn.mask", f32([Number.NaN])],
])("%s is no bookkeeping", async (name, tensor) => {
  expect((await judged({ "m.pt": model({ [name]: tensor }) })).firstBad).toBe("m.pt");
});

test("the layer that grew first leads, though a small bias grew by more and others went bad", async () => {
  const matrix = (size) => f32([size, -size, size, -size], [2, 2]);
  const saved = (i) =>
    safetensors({
      "a.weight": matrix([1, 1.1, 9, Number.NaN][i]),
      "a.bias": f32([[0.001, 0.5, 0.6, 0.7][i]]),
      "b.weight": matrix([1, 5, 70000, Number.NaN][i]),
      "frozen.weight": matrix(1),
      "dead.weight": matrix(0),
      "optimizer.moment": matrix(10 ** (3 * i)),
    });
  const { scans } = await judged(
    Object.fromEntries([0, 1, 2, 3].map((i) => [`s-${i}.pt`, saved(i)])),
  );
  const trends = layerTrends(scans);
  expect(
    trends
      .toSorted(byFirstTrouble)
      .map(({ path, grewAt, badAt, flags }) => [path, grewAt, badAt, flags]),
  ).toEqual([
    ["b.weight", 1, 3, ["overflows_float16"]],
    ["a.weight", 2, 3, []],
    ["dead.weight", null, null, ["all_zero"]],
    ["frozen.weight", null, null, ["never_changes"]],
    ["a.bias", null, null, []],
  ]);
  expect(describeGrowth(trends, ["s0", "s1", "s2", "s3"])).toBe(
    "b.weight grew first: its norm went from 2 in s0 to 10 in s1.",
  );
});
