// The figures of the Scalars view, from the real engine and the page's state, without a browser.
import { beforeEach, expect, test, vi } from "vitest";
import { digitsApart, formatNumber } from "../../web/engine/format.ts";
import { openFolder } from "../support/engine.mjs";
import { hparams } from "../support/hparams.mjs";
import { event, field, makeRuns, metadata, START_TIME, tensor } from "../support/records.mjs";

vi.mock("../../web/state/loading.ts", async () => ({
  pageState: (await import("@preact/signals")).signal("ready"),
}));

beforeEach(() => {
  vi.resetModules();
  vi.stubGlobal("history", { state: null, replaceState() {}, pushState() {} });
  vi.stubGlobal("localStorage", { getItem: () => null, setItem() {} });
  vi.stubGlobal("document", {
    getElementById: () => null,
    querySelector: () => null,
    documentElement: { dataset: {} },
  });
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("matchMedia", () => ({ addEventListener() {} }));
});

/** Opens the runs at a link. Gives what the chart of a tag has, with its entries by label. */
async function open(runs, link = "") {
  vi.stubGlobal("location", { hash: `#v=1&${link}` });
  const loaded = await openFolder(makeRuns(runs));
  const { stageUnit, publishUnits, trainings } = await import("../../web/state/units.ts");
  const { newSerial } = await import("../../web/engine/catalog.ts");
  const { configOfTraining } = await import("../../web/state/hparams.ts");
  const { chartOfTag, scalarTags } = await import("../../web/views/scalars/charts.ts");
  const { fetchScene, planOf } = await import("../../web/views/scalars/scene.ts");
  for (const { unit, summary } of loaded.summarised("run")) {
    const id = newSerial();
    stageUnit(id, { id, revision: id, origin: "logs", unit, summary });
  }
  publishUnits();
  await expect.poll(() => trainings.value.every(configOfTraining)).toBe(true);
  return async (name, { pixels = 400, zoom = null } = {}) => {
    const tag = scalarTags.value.find((one) => one.tag === name);
    const { entries, notes } = await fetchScene({ ...planOf(chartOfTag(tag)), zoom }, pixels);
    const byLabel = Object.fromEntries(entries.map((entry) => [entry.line.label, entry]));
    return { entries: byLabel, notes: notes.map(({ text }) => text) };
  };
}

const SEEDS = [0, 1, 2];
const BY_PATTERN = "group=pattern&group_pattern=(.*)_seed";
const seeded = (layoutOf) => Object.assign({}, ...SEEDS.map(layoutOf));
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const deviation = (values) =>
  Math.sqrt(values.reduce((sum, one) => sum + (one - mean(values)) ** 2, 0) / (values.length - 1));
const near = (value) => expect.closeTo(value, 10);
const lastsOf = ({ entries }) =>
  Object.fromEntries(Object.entries(entries).map(([label, { stats }]) => [label, stats.last]));

/** As a file holds it, and never the same at two steps in a row. */
const noisy = (seed, step) => Math.fround(2 + seed / 7 + Math.sin(step * (seed + 1.3)));
const meanAt = (step, seeds = SEEDS, offset = 0) =>
  mean(seeds.map((seed) => noisy(seed + offset, step)));
const curveOf = (tag, seed, last = 20) => event.scalars(tag, 0, last, (step) => noisy(seed, step));
const call = (values, tag, result) => [
  hparams.experiment(["", tag]),
  hparams.start(values),
  event.scalar(tag, 0, result),
];

test("the training and validation curves of add_scalars are averaged apart", async () => {
  const runs = (lr) =>
    seeded((seed) => ({
      [`r${lr}${seed}`]: [],
      [`r${lr}${seed}/loss_train`]: curveOf("loss", seed + lr),
      [`r${lr}${seed}/loss_val`]: curveOf("loss", seed + lr + 10),
      [`r${lr}${seed}/1700000000.5`]: call({ lr, seed }, "hparam/loss", 1),
    }));
  const chart = await open({ ...runs(1), ...runs(2) }, "group=setting");
  expect(lastsOf(await chart("loss"))).toEqual({
    "lr=1/loss_train (mean of 3)": near(meanAt(20, SEEDS, 1)),
    "lr=1/loss_val (mean of 3)": near(meanAt(20, SEEDS, 11)),
    "lr=2/loss_train (mean of 3)": near(meanAt(20, SEEDS, 2)),
    "lr=2/loss_val (mean of 3)": near(meanAt(20, SEEDS, 12)),
  });
});

test.each([
  ["/train", "/validation"],
  ["/train", "/eval"],
  ["_train", "_val"],
])("the writers %s and %s of one job are averaged apart", async (train, other) => {
  const chart = await open(
    seeded((seed) => ({
      [`a_seed${seed}${train}`]: curveOf("epoch_loss", seed),
      // The last seed has not been validated yet.
      ...(seed < 2 && { [`a_seed${seed}${other}`]: curveOf("epoch_loss", seed + 10) }),
    })),
    BY_PATTERN,
  );
  expect(lastsOf(await chart("epoch_loss"))).toEqual({
    "a/train (mean of 3)": near(meanAt(20)),
    [`a/${other.slice(1)} (mean of 2)`]: near(meanAt(20, [0, 1], 10)),
  });
});

test("runs that are merely called train and train2 are averaged together", async () => {
  const runs = { "a/train": curveOf("loss", 0), "a/train2": curveOf("loss", 1) };
  const chart = await open(runs, "group=pattern&group_pattern=^(a)");
  expect(lastsOf(await chart("loss"))).toEqual({ "a (mean of 2)": near(meanAt(20, [0, 1])) });
});

test("neither a final result nor output_dir changes the mean of a setting", async () => {
  const runs = (lr) =>
    seeded((seed) => ({
      [`r${lr}${seed}`]: curveOf("val/loss", seed + lr),
      [`r${lr}${seed}/1700000000.5`]: call(
        { lr, seed, output_dir: `o${lr}${seed}` },
        "val/loss",
        seed,
      ),
    }));
  const chart = await open({ ...runs(1), ...runs(2) }, "group=setting");
  const { entries } = await chart("val/loss");
  expect(Object.keys(entries)).toHaveLength(4);
  expect(entries["lr=2 (mean of 3)"].line.y[0]).toEqual(near(meanAt(0, SEEDS, 2)));
  expect(entries["lr=2 · final result (mean of 3)"].stats.last).toBe(1);
});

test("a group's last value and its read-outs are the same at any width", async () => {
  const runs = seeded((seed) => ({ [`a_seed${seed}`]: curveOf("loss", seed, 3000) }));
  const chart = await open(runs, `${BY_PATTERN}&smoothing=0.9`);
  for (const pixels of [20, 333]) {
    const [whole] = Object.values((await chart("loss", { pixels })).entries);
    expect(whole.stats.last).toEqual(near(meanAt(3000)));
    expect(await whole.readAt(1234.3)).toEqual({ value: near(meanAt(1234)), caveat: "" });
    const zoom = { from: 100, to: 2000.5 };
    expect(lastsOf(await chart("loss", { pixels, zoom }))).toEqual({
      "a (mean of 3)": near(meanAt(2000)),
    });
  }
});

const GONE = (gone) =>
  seeded((seed) => ({
    [`a_seed${seed}`]: event.scalars("loss", 0, 199, (step) =>
      seed > 0 && step >= 100 ? gone : noisy(seed, step),
    ),
  }));

test.each([NaN, 0])(
  "where two of three losses turn %d, the chart says what remains",
  async (gone) => {
    const { entries, notes } = await (await open(GONE(gone), BY_PATTERN))("loss");
    const [{ stats, readAt, line }] = Object.values(entries);
    expect(notes).toContain("a (mean of 3): 3 runs, 1 after step 99 (2 turn NaN or Inf).");
    expect(stats.last).toBeNaN();
    expect(stats.min).toBeGreaterThan(0.9);
    expect(line.y.at(-1)).toBe(noisy(0, 199));
    expect(await readAt(150)).toEqual({ value: noisy(0, 150), caveat: "1 of 3 runs" });
  },
);

const UNEVEN = seeded((seed) => ({ [`a_seed${seed}`]: curveOf("loss", seed, 10 * (seed + 1)) }));

test("seeds of uneven length each give their own last value", async () => {
  const { entries, notes } = await (await open(UNEVEN, BY_PATTERN))("loss");
  const lasts = SEEDS.map((seed) => noisy(seed, 10 * (seed + 1)));
  expect(lastsOf({ entries })).toEqual({ "a (mean of 3)": near(mean(lasts)) });
  expect(notes).toContain("a (mean of 3): 3 runs, 2 after step 10, 1 after step 20.");
});

test.each([
  ["error", "±1 standard error", 1],
  ["confidence", "95% confidence interval", 4.30265273],
])("a band of %s stops at the shortest seed, with its figures", async (band, name, factor) => {
  const chart = await open(UNEVEN, `${BY_PATTERN}&band=${band}&centre=median&shortest=true`);
  const { entries, notes } = await chart("loss");
  const { line, stats, readAt } = entries["a (mean of 3)"];
  const error = deviation(SEEDS.map((seed) => noisy(seed, 10))) / Math.sqrt(3);
  expect(line.x.at(-1)).toBe(10);
  expect(line.band.upper.y.at(-1)).toBeCloseTo(meanAt(10) + factor * error, 7);
  expect(stats).toMatchObject({ last: near(meanAt(10)), count: 33 });
  expect(await readAt(11)).toBeNull();
  expect(notes).toEqual(["a (mean of 3): 3 runs, cut at step 10.", `Bands: ${name}.`]);
});

test("a read-out is the value logged at the cursor, or names the step that it shows", async () => {
  const sparse = [0, 100, 200].map((step) => event.scalar("loss", step, step + 1));
  const chart = await open({ dense: curveOf("loss", 0, 5000), sparse });
  const { dense, sparse: few } = (await chart("loss", { pixels: 20 })).entries;
  expect(await dense.readAt(1234)).toEqual({ value: noisy(0, 1234), caveat: "" });
  expect(await few.readAt(100.2)).toEqual({ value: 101, caveat: "" });
  expect(await few.readAt(160)).toEqual({ value: 201, caveat: "at 200" });
  expect(await few.readAt(201)).toBeNull();
});

test("a group's read-out says how many runs are interpolated", async () => {
  const at = (...steps) => steps.map((step) => event.scalar("loss", step, 1 + step * step));
  const chart = await open({ a_seed0: at(0, 4, 10), a_seed1: at(0, 10) }, BY_PATTERN);
  const [{ readAt }] = Object.values((await chart("loss")).entries);
  expect(await readAt(5)).toEqual({ value: near(mean([17, 41])), caveat: "at 4, 1 interpolated" });
});

test("read-outs have the digits that tell doubles apart", async () => {
  const double = (step, value) =>
    event.value("loss", step, [
      metadata("scalars"),
      field.bytes(8, ...tensor("float64", [], new Float64Array([value]))),
    ]);
  const run = (slope) => [0, 9].map((step) => double(step, 1 + slope * step));
  const chart = await open({ a: run(1e-10), b: run(2e-10) });
  const lasts = Object.values(lastsOf(await chart("loss")));
  const spelled = lasts.map((last) => formatNumber(last, digitsApart(lasts)));
  expect(spelled).toEqual(["1.000000001", "1.000000002"]);
  expect(digitsApart([0.1 + 0.2, 0.3, 0.5, NaN, null])).toBe(4);
});

test("a validation loss by epoch is paired with its own run's loss by batch, but not by step", async () => {
  const byEpoch = [0, 1, 2, 3].map((i) =>
    event.scalar("val/loss", i, 1, START_TIME + 50 * (i + 1)),
  );
  await open({ run: [curveOf("train/loss", 0, 200), byEpoch], other: curveOf("loss", 0) });
  const { scalarTags } = await import("../../web/views/scalars/charts.ts");
  const { chartsOf } = await import("../../web/views/scalars/sections.ts");
  const tagsOf = (isByStep) =>
    chartsOf(scalarTags.value, { drawsPairs: true, isByStep }).map(({ tags }) => tags);
  expect(tagsOf(true)).toEqual([["loss"], ["train/loss"], ["val/loss"]]);
  expect(tagsOf(false)).toEqual([["train/loss", "val/loss"], ["loss"]]);
});

test("a chart's own limit bounds its figures, and a bad field in the link loses no other", async () => {
  const own = JSON.stringify([["tag:loss", { x_max: 10, smoothing: 7, size: {} }]]);
  const chart = await open(
    seeded((seed) => ({ [`a_seed${seed}`]: curveOf("loss", seed) })),
    `${BY_PATTERN}&charts=${own}`,
  );
  expect(lastsOf(await chart("loss"))).toEqual({ "a (mean of 3)": near(meanAt(10)) });
});
