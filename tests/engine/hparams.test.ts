import { describe, expect, test } from "vitest";
import { groupTrials, metricsOf } from "../../web/engine/joining/trials.ts";
import { openFolder } from "../support/engine.mjs";
import { curve, hparams } from "../support/hparams.mjs";
import { event, field, makeRuns, metadata } from "../support/records.mjs";

const openRun = async (...records) =>
  (await openFolder(makeRuns({ run: records }))).trainings[0].unit;

async function figuresOf(records, purge = true) {
  const run = await openRun(records);
  return (await run.ask("run.metric_stats", { series: [0], purge }))[0];
}

/** By name: the trial's hyperparameters, and the run that holds each of its metrics. */
async function trialsOf(layout) {
  const { trainings } = await openFolder(makeRuns(layout));
  const described = [];
  for (const { unit, summary } of trainings) {
    const parts = [];
    for (const part of summary.parts) {
      const { name, label, holds_results: holdsResults } = part;
      const hparams = await unit.at(part).ask("run.hparams", {});
      parts.push({ name, label, holdsResults, tags: part.summary.tags, hparams });
    }
    const { entries } = await unit.ask("training.config", {});
    const config = new Map(entries.map((entry) => [entry.key, entry]));
    const path = summary.name;
    described.push({ origin: "logs", path, name: path === "." ? "logs" : path, config, parts });
  }
  const mapped = (map, pick) => Object.fromEntries([...map].map(([key, v]) => [key, pick(v)]));
  return Object.fromEntries(
    groupTrials(described).map((trial) => [
      trial.name,
      [mapped(trial.hparams, ({ text }) => text), mapped(metricsOf(trial), ({ run }) => run.name)],
    ]),
  );
}

describe("hyperparameters", () => {
  test("keep their type and every digit", async () => {
    const values = { a: 0.1 + 0.2, b: 32, c: "None", d: null, e: false, f: [1, "x"], g: NaN };
    const reply = await (await openRun(hparams.start(values))).ask("run.hparams", {});
    expect(reply.values.map(({ name, text, number }) => [name, text, number])).toEqual([
      ["a", "0.30000000000000004", 0.1 + 0.2],
      ["b", "32", 32],
      ["c", "None", null],
      ["d", "None", null],
      ["e", "false", null],
      ["f", "[1, x]", null],
      ["g", "NaN", NaN],
    ]);
  });

  test("that cannot be decoded are reported, and spoil nothing else", async () => {
    const content = metadata("hparams", field.int(3, 1).subarray(0, 1));
    const broken = event.value("_hparams_/experiment", 0, [content]);
    const run = await openRun(broken, hparams.start({ lr: 1 }), hparams.failure());
    expect(await run.ask("run.hparams", {})).toMatchObject({
      undecodable_tags: ["_hparams_/experiment"],
      has_failed: true,
      values: [{ name: "lr" }],
    });
  });
});

describe("figures", () => {
  test("find one spike among many points, and the first step of a tie", async () => {
    const records = event.scalars("loss", 0, 19_999, (step) => (step === 12_345 ? -1 : 2));
    expect(await figuresOf(records)).toEqual({
      min: { value: -1, step: "12345" },
      max: { value: 2, step: "0" },
      last: { value: 2, step: "19999" },
      tail: { value: 2, step: "19999" },
      tail_points: 2000,
      is_dead: false,
    });
  });

  test("never call NaN or an infinity best, and do call them last", async () => {
    expect(await figuresOf(curve("loss", NaN, 3, -Infinity, Infinity, NaN))).toEqual({
      min: { value: 3, step: "1" },
      max: { value: 3, step: "1" },
      last: { value: NaN, step: "4" },
      tail: { value: NaN, step: "4" },
      tail_points: 3,
      is_dead: false,
    });
  });

  test("leave out what a later attempt superseded", async () => {
    const figures = await figuresOf([
      curve("loss", 5, 1, 4),
      event.start(1),
      event.scalar("loss", 1, 6),
    ]);
    expect(figures).toMatchObject({ min: { value: 5 }, last: { value: 6, step: "1" } });
  });

  test("follow the purge setting", async () => {
    const records = [event.start(0), curve("loss", 5, 4, 1), event.start(2)];
    expect((await figuresOf(records, true)).min.value).toBe(4);
    expect((await figuresOf(records, false)).min.value).toBe(1);
  });

  test("keep a step that a double cannot hold", async () => {
    const { last } = await figuresOf([event.scalar("loss", 2n ** 62n + 1n, 1)]);
    expect(last.step).toBe("4611686018427387905");
  });

  test("ignore the placeholder of Lightning, which then declares no metric", async () => {
    expect((await figuresOf(curve("hp_metric", -1, 0.5))).min.value).toBe(0.5);
    const run = await openRun(hparams.experiment(["", "hp_metric"]), curve("hp_metric", -1));
    expect((await run.ask("run.hparams", {})).declared_metrics).toEqual([]);
  });
});

describe("a trial", () => {
  const loss = curve("loss", 1);
  const addHparams = (values) => [hparams.experiment(), hparams.start(values)];

  test("of Keras owns the runs below it, without an experiment record", async () => {
    const layout = { t1: hparams.start({ lr: 1 }), "t1/train": loss, "t1/validation": loss };
    expect(await trialsOf({ ...layout, t10: loss })).toEqual({
      t1: [{ lr: "1" }, { "train/loss": "t1/train", "validation/loss": "t1/validation" }],
      t10: [{}, { loss: "t10" }],
    });
  });

  test("of Keras may have its hyperparameters in the training run, or none", async () => {
    const layout = { "a/train": [hparams.start({ lr: 1 }), loss], "a/validation": loss };
    expect(await trialsOf({ ...layout, "b/train": loss, "b/validation": loss })).toEqual({
      a: [{ lr: "1" }, { "train/loss": "a/train", "validation/loss": "a/validation" }],
      b: [{}, { "train/loss": "b/train", "validation/loss": "b/validation" }],
    });
  });

  test("of Keras that has not validated yet has the columns of the others", async () => {
    expect(await trialsOf({ "a/train": loss, "b/train": loss, "b/validation": loss })).toEqual({
      a: [{}, { "train/loss": "a/train" }],
      b: [{}, { "train/loss": "b/train", "validation/loss": "b/validation" }],
    });
  });

  test("owns any folder below it, or beside its own folder of hyperparameters", async () => {
    const start = hparams.start({ lr: 1 });
    expect(await trialsOf({ a: start, "a/x/y": loss, "b/hparams": start, "b/test": loss })).toEqual(
      {
        a: [{ lr: "1" }, { "x/y/loss": "a/x/y" }],
        b: [{ lr: "1" }, { "test/loss": "b/test" }],
      },
    );
  });

  test("of add_hparams has the curves of the run above it", async () => {
    const call = [addHparams({ lr: 1 }), curve("accuracy", 1), loss];
    const sub = "a/1700000000.25";
    expect(await trialsOf({ a: loss, [sub]: call })).toEqual({
      a: [{ lr: "1" }, { loss: "a", accuracy: sub, "hparams/loss": sub }],
    });
  });

  test("is made by each of several calls, whose shared curves stay apart", async () => {
    const call = (lr) => [addHparams({ lr, seed: 7 }), loss];
    expect(await trialsOf({ a: loss, "a/x": call(1), "a/y": call(2) })).toEqual({
      a: [{ seed: "7" }, { loss: "a" }],
      "a/x": [{ lr: "1", seed: "7" }, { loss: "a/x" }],
      "a/y": [{ lr: "2", seed: "7" }, { loss: "a/y" }],
    });
  });

  test("that is merely named like a part of a job stays apart from its neighbours", async () => {
    expect(await trialsOf({ test: [hparams.start({ lr: 1 }), loss], real: loss })).toEqual({
      test: [{ lr: "1" }, { loss: "test" }],
      real: [{}, { loss: "real" }],
    });
  });

  test("in the opened folder does not take its unrelated neighbours", async () => {
    expect(await trialsOf({ ".": loss, call: addHparams({ lr: 1 }), other: loss })).toEqual({
      logs: [{ lr: "1" }, { loss: "." }],
      other: [{}, { loss: "other" }],
    });
  });
});
