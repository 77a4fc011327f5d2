import { expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { event, makeRuns } from "../support/records.mjs";

function randomNumbers(seed) {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

async function incidentsOf(runs) {
  const opened = await openFolder(makeRuns(runs));
  const entries = opened.trainings.map(async ({ unit }) => [
    unit.name,
    await unit.ask("training.incidents", { purge: true }),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

const loss = (count, valueAt) => event.scalars("loss", 0, count - 1, valueAt);

test("noise, decay, growth and rhythm raise no alarm", async () => {
  const { uniform, normal } = randomNumbers(1);
  const shapes = {
    noisy: () => 1 + 0.2 * normal(),
    heavyTail: () => Math.exp(normal()),
    exponential: () => -Math.log(uniform()),
    decaying: (step, count) => Math.exp((-9 * step) / count + 0.3 * normal()),
    power: (step) => 5 / (step + 1) + 0.01 * uniform(),
    aroundZero: () => normal(),
    growing: (step) => step,
    warming: (step, count) => Math.min(step / count, 0.3) * (1 + 0.05 * normal()),
    constant: () => 0.25,
    mostlyZero: () => (uniform() < 0.05 ? uniform() : 0),
    sawtooth: (step) => 3 - (step % 10) / 5,
  };
  const runs = {};
  for (const [name, shape] of Object.entries(shapes))
    for (const count of [1, 12, 30, 60, 127, 128, 500, 5000])
      runs[`${name}-${count}`] = loss(count, (step) => shape(step, count));
  const found = Object.entries(await incidentsOf(runs));
  expect(found).toHaveLength(88);
  expect(found.filter(([, run]) => run.spiking_tags > 0).map(([name]) => name)).toEqual([]);
});

test("a spike is found on a noisy, a decaying, a short and a negative curve", async () => {
  const { normal } = randomNumbers(2);
  const decay = (step) => Math.exp(-step / 150 + 0.1 * normal());
  const found = await incidentsOf({
    decaying: loss(1000, (step) => decay(step) * (step === 700 ? 5 : step === 300 ? 4 : 1)),
    short: loss(40, (step) => (step === 25 ? 9 : 1 + 1 / (step + 1) + 0.02 * normal())),
    negative: loss(400, (step) => (step === 200 ? 3 : -5 + 0.1 * normal())),
    last: loss(401, (step) => (step === 400 ? 30 : 1 + 0.1 * normal())),
    slow: loss(2000, (step) => 1 + 0.02 * normal() + (step < 900 ? 0 : 4 * 0.99 ** (step - 900))),
    collapse: loss(400, (step) => (step < 250 ? 0.4 + 0.02 * normal() : 2.3)),
    overflow: loss(400, (step) => (step < 250 ? 1 : 1e3 ** (step - 249))),
    schedule: event.scalars("lr", 0, 399, (step) => (step === 200 ? 1 : 0.01)),
  });
  const spikeOf = (name) => {
    const [{ peak, count, comes_back }] = found[name].spikes;
    return [peak.step, count, comes_back];
  };
  expect(spikeOf("decaying")).toEqual([700, 2, true]);
  expect(found.decaying.spikes[0].peak.around).toEqual({ from: 550, to: 850 });
  expect(spikeOf("short")).toEqual([25, 1, true]);
  expect(spikeOf("negative")).toEqual([200, 1, true]);
  expect(spikeOf("last")).toEqual([400, 1, false]);
  expect(spikeOf("slow")).toEqual([900, 1, true]);
  expect(spikeOf("collapse")).toEqual([250, 1, false]);
  expect(found.overflow).toMatchObject({ broken_tags: 1, spikes: [] });
  expect(found.schedule.spikes).toEqual([]);
});

test("a broken loss comes first, and a superseded NaN belongs to its restart", async () => {
  const { broken, resumed, late } = await incidentsOf({
    broken: [
      event.scalars("best", 0, 19, (step) => (step === 0 ? Infinity : 1)),
      event.scalars("accuracy", 0, 19, (step) => (step < 15 ? 1 : NaN)),
      loss(20, (step) => (step < 10 ? 1 : step < 12 ? Infinity : NaN)),
    ],
    resumed: [
      loss(20, (step) => (step < 15 ? 1 : NaN)),
      event.start(10),
      event.scalars("loss", 10, 29, () => 1),
    ],
    late: [loss(20, () => 1), event.scalar("loss", 5, 1), event.scalars("loss", 20, 29, () => 1)],
  });
  expect(broken.breakdowns).toMatchObject([
    { first: { tag: "loss", step: 10 }, value: Infinity, first_nan_step: 12, count: 10 },
    { first: { tag: "best", step: 0 }, first_nan_step: null, ends_finite: true, is_routine: true },
    { first: { tag: "accuracy", step: 15 }, value: NaN, ends_finite: false },
  ]);
  expect(broken.restarts).toEqual([]);
  expect(resumed).toMatchObject({
    broken_tags: 0,
    restarts: [{ resumed: { step: 10 }, reached_step: 19, broke: { step: 15 } }],
  });
  expect(late.restart_count).toBe(0);
});

test("a loss that ends a thousand times above its start has diverged, and is no spike", async () => {
  const found = await incidentsOf({
    creeping: loss(300, (step) => 2 * 1.1 ** step),
    leaping: loss(300, (step) => (step < 200 ? 2 : 2000)),
    short: loss(300, (step) => (step < 200 ? 2 : 1999)),
    lastPoint: loss(300, (step) => (step < 299 ? 2 : 1e9)),
    fromNothing: loss(300, (step) => 1e-9 + step),
    broken: loss(300, (step) => (step < 299 ? 1.1 ** step : NaN)),
    tokens: event.scalars("tokens", 0, 299, (step) => step * 1e6),
  });
  const diverged = Object.keys(found).filter((name) => found[name].runaway_tags > 0);
  expect(diverged.sort()).toEqual(["creeping", "leaping"]);
  expect(found.leaping).toMatchObject({
    runaways: [{ end: { tag: "loss", step: 299 }, first: 2, last: 2000 }],
    spikes: [],
  });
  expect(found.short.spiking_tags).toBe(1);
});
