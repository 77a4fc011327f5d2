// Which points of a training count, and which folders make one training.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../web/engine/catalog.ts";
import { firstPartOf } from "../../web/engine/joining/logs.ts";
import { diskFolder } from "../../web/node/disk.ts";
import { localPool } from "../../web/node/load.ts";
import { seeded } from "../support/damage.mjs";
import { hparams } from "../support/hparams.mjs";
import { event, field, makeFolder, metadata, START_TIME, tensor } from "../support/records.mjs";
import { summary } from "../support/summaries.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const pool = localPool("build/wasm/core.wasm");

/** Returns a function that reads what is new in the folder, and describes its trainings by name. */
function follow(folder, { isLoose = false, split = "nothing" } = {}) {
  const catalog = new Catalog(pool);
  return async () => {
    const { units } = await pool.survey(await diskFolder(pool, folder), { isLoose });
    await catalog.update({ units, problems: [] });
    const found = {};
    for (const { state } of catalog.entries) {
      for (const training of (await state.unit.ask("training.list", { split })).trainings) {
        const unit = firstPartOf(state.unit, training);
        const metrics = await unit.ask("training.metrics", {});
        const tags = training.parts.flatMap((part) =>
          part.summary.tags.map((tag) => ({ ...tag, part })),
        );
        const seriesOf = (name) => tags.find(({ metric }) => metric === name);
        found[training.name] = {
          ...training,
          tags,
          /** [count, superseded, last, last step] */
          metrics: Object.fromEntries(
            metrics.map((m) => [
              m.name,
              [m.count, m.superseded, m.last, m.last_step && Number(m.last_step)],
            ]),
          ),
          findings: (await unit.ask("training.findings", {})).findings,
          draw: (name, track = {}) =>
            state.unit.at(seriesOf(name).part).ask("run.curve", {
              track: {
                series: seriesOf(name).series,
                pixels: 2000,
                x_series: seriesOf("epoch")?.series,
                ...track,
              },
              with_superseded: true,
            }),
        };
      }
    }
    return found;
  };
}

const trainingsOf = (files, options = {}) => follow(makeFolder(files), options)();
const numbered = (...writers) => Object.fromEntries(writers.map((one, i) => [eventFile(i), one]));
const only = async (...writers) => (await trainingsOf(numbered(...writers)))["."];
const findingsOf = ({ findings }) => findings.map(({ kind, lead }) => `${kind} ${lead.spot.step}`);
const restartsOf = ({ attempts }) => attempts.flatMap(({ restart_step }) => restart_step ?? []);
const flat = (value) => () => ({ loss: value });
const range = (first, last) => rows(first, last, () => {}).map(([step]) => step);

describe("a resume", () => {
  test("supersedes every tag from its step on, even where it has not got to", async () => {
    const values = (loss) => (step) => ({
      loss: loss(step),
      ...(step % 100 === 0 && { val: step }),
    });
    const job = await only(
      writer(
        0,
        rows(
          0,
          900,
          values(() => 1),
        ),
      ),
      writer(
        2000,
        rows(
          500,
          720,
          values((step) => (step < 700 ? 1 : NaN)),
        ),
      ),
    );
    expect(job.metrics).toEqual({ loss: [721, 401, NaN, 720], val: [8, 5, 700, 700] });
    expect(job.findings.map(({ lead }) => lead.text)).toEqual([
      "loss is NaN at step 700, and does not recover.",
      "The job restarted from step 500, after reaching step 900.",
    ]);
    expect(job).toMatchObject({ last_step: 720, duration: 900 + 220 });
    const { lines, superseded, restarts } = await job.draw("loss");
    expect(lines.map(({ stroke }) => [...stroke.x])).toEqual([range(0, 720)]);
    expect(superseded.map(({ x }) => [...x])).toEqual([range(500, 900)]);
    expect([...restarts]).toEqual([500]);
  });

  test("that is announced counts from the announced step, the run's first START too", async () => {
    const job = await only(
      writer(
        0,
        rows(0, 99, (step) => ({ loss: step === 80 ? NaN : 1 })),
      ),
      writer(200, [["start", 42], ...rows(45, 69, flat(0.5))]),
    );
    expect(job.metrics.loss).toEqual([42 + 25, 58, 0.5, 69]);
    expect(job.findings).toMatchObject([
      { kind: "restart", lead: { spot: { step: 42 } }, clues: [{ spot: { step: 80 } }] },
    ]);
  });

  test("from the start leaves the first run in view, and in full on a time axis", async () => {
    const files = numbered(writer(0, rows(0, 99, flat(0.25))), writer(200, rows(0, 29, flat(1))));
    const job = (await trainingsOf(files))["."];
    expect(job.metrics.loss).toEqual([30, 100, 1, 29]);
    const [byTime, ...others] = (await job.draw("loss", { x_axis: "relative" })).lines;
    expect([byTime.stroke.x.length, others]).toEqual([130, []]);
    expect(byTime.stats).toMatchObject({ count: 30, min: 1, last: 1 });
    const { lines } = await job.draw("loss", { purge: false });
    expect(lines.map(({ name, stats }) => [name, stats.count])).toEqual([
      ["attempt 1", 100],
      ["attempt 2", 30],
    ]);
    const pieces = Object.values(await trainingsOf(files, { split: "attempts" }));
    expect(pieces.map(({ metrics }) => metrics.loss)).toEqual([
      [100, 0, 0.25, 99],
      [30, 0, 1, 29],
    ]);
  });

  test("cuts a tag that counts epochs at its own first step, and spares one without a step", async () => {
    const values = (step) => ({ loss: 1, ...(step % 10 === 9 && { late: 1 }) });
    const withEpochs = (first, last) =>
      rows(first, last, values).flatMap((row) =>
        row[0] % 10 === 9 ? [row, [(row[0] - 9) / 10, { by_epoch: 1 }]] : [row],
      );
    const job = await only(
      writer(0, withEpochs(0, 79)),
      writer(200, [[0, { late: 2 }], ...withEpochs(50, 69)]),
    );
    expect(job.metrics).toMatchObject({ by_epoch: [7, 3, 1, 6], late: [8, 3, 1, 69] });
  });

  test("cuts Keras's iterations by the clock, where steps are epochs", async () => {
    const fit = (time, first, last, n) => ({
      [`train/${eventFile(n, ".v2")}`]: writer(
        time + 0.25,
        rows(first, last, () => ({ epoch_loss: 1 })),
      ),
      [`validation/${eventFile(n, ".v2")}`]: writer(
        time,
        range(first, last).map((epoch) => [100 * (epoch + 1), { loss_vs_iterations: 1 }]),
      ),
    });
    const job = (await trainingsOf({ ...fit(0, 0, 7, 0), ...fit(50, 5, 6, 1) }))["."];
    expect(job.metrics).toEqual({
      "train/epoch_loss": [7, 3, 1, 6],
      "validation/loss_vs_iterations": [7, 3, 1, 700],
    });
  });
});

describe("a tag that evaluations write too", () => {
  const train = (first, last) => rows(first, last, () => ({ loss: 1, epoch: 1 }));

  test("makes no restart of a file of evaluations", async () => {
    const job = await only(
      writer(0, train(0, 99)),
      writer(
        200,
        [0, 99].map((step) => [step, { epoch: 1, test_loss: 1 }]),
      ),
    );
    expect([restartsOf(job), job.metrics.loss[0]]).toEqual([[], 100]);
  });

  test("does not pull a resume back to the epoch that a validation line counts", async () => {
    const lines = (first, last) =>
      range(first, last)
        .map((step) => `{"step":${step},"loss":1,"time":1}\n`)
        .join("");
    const found = await trainingsOf({
      "scalars.json": `${lines(1, 60)}{"step":2,"mAP":1,"time":1}\n${lines(41, 50)}`,
    });
    expect([
      restartsOf(found["."]),
      found["."].metrics.loss[0],
      found["."].metrics.time[0],
    ]).toEqual([[41], 50, 51]);
  });
});

test("a NaN by epoch is superseded before the new attempt has validated", async () => {
  const epoch = (n) => [...rows(10 * n, 10 * n + 9, flat(1)), [n, { val_loss: n < 7 ? 1 : NaN }]];
  const job = await only(writer(0, range(0, 8).flatMap(epoch)), writer(500, rows(50, 55, flat(1))));
  expect([findingsOf(job), job.metrics.val_loss]).toEqual([["restart 50"], [5, 4, 1, 4]]);
});

describe("no restart", () => {
  test("for ranks, each of which gets a line and is judged alone", async () => {
    const noisy = (step) => 1 + 0.01 * Math.sin(step);
    const first = (step) => ({ loss: { 120: 50, 150: NaN }[step] ?? noisy(step) });
    const ranks = [first, ...[1, 2, 3].map((rank) => (step) => ({ loss: rank * noisy(step) }))];
    const job = await only(
      ...ranks.map((values, rank) => writer(rank / 10, [["start", 0], ...rows(0, 199, values)])),
    );
    expect(job.metrics.loss.slice(0, 2)).toEqual([800, 0]);
    expect(findingsOf(job)).toEqual(["non_finite 150", "spike 120"]);
    expect(job.findings[0].lead.spot.line).toBe("writer 1");
    const { lines } = await job.draw("loss");
    expect(lines.map(({ name, stats }) => [name, stats.count])).toEqual(
      [1, 2, 3, 4].map((n) => [`writer ${n}`, 200]),
    );
  });

  const twoCounters = range(0, 5).flatMap((epoch) => [
    ...rows(40 * epoch, 40 * epoch + 39, (step) => ({ loss: 0.1 + 0.001 * Math.sin(step) })),
    ...rows(10 * epoch, 10 * epoch + 9, flat(1)),
  ]);
  test.each([
    [
      "the batch's place as the step",
      range(0, 4).flatMap((epoch) => rows(0, 49, flat(epoch))),
      "steps_go_back",
      [250, 0, 4, 49],
    ],
    ["one key for training and validation", twoCounters, "steps_go_back", [300, 0, 1, 59]],
    [
      "a counter that wraps",
      [0, 1, -2, -1].map((n) => [n * 2 ** 30, { loss: n }]),
      "steps_go_back",
      [4, 0, -1, -(2 ** 30)],
    ],
    ["no step at all", range(0, 99).map((n) => [0, { loss: n }]), "one_step", [100, 0, 99, 0]],
    [
      "a last value without a step",
      [...rows(1, 9, flat(1)), [0, { loss: 7 }]],
      "steps",
      [10, 0, 1, 9],
    ],
    [
      "threads that share a writer",
      [1, 2, 5, 3, 4, 6].map((step) => [step, { loss: step }]),
      "steps",
      [6, 0, 6, 6],
    ],
  ])("for %s", async (_, logged, order, metric) => {
    const job = await only(writer(0, logged));
    expect(job.metrics.loss).toEqual(metric);
    expect(logged === twoCounters ? job.findings : restartsOf(job)).toEqual([]);
    const [line] = (await job.draw("loss")).lines;
    const steps = logged.map(([step]) => step);
    expect(line).toMatchObject({ order, stats: { count: metric[0], last: metric[2] } });
    expect([...line.stroke.steps]).toEqual(
      order === "steps" ? steps.toSorted((a, b) => a - b) : steps,
    );
  });

  test("hides a NaN of an earlier epoch", async () => {
    const epoch = (n) => rows(0, 99, (step) => ({ loss: n === 1 && step === 50 ? NaN : 1 }));
    const { findings } = await only(writer(0, range(0, 4).flatMap(epoch)));
    expect(findings).toMatchObject([{ lead: { spot: { step: 50, x: 150 } } }]);
  });

  test("for a test after the fit, an evaluation script, or a job that goes on", async () => {
    const job = await only(
      writer(0, rows(0, 49, flat(1))),
      writer(100, [[0, { test: 1, loss: 1 }]]),
      writer(
        200,
        rows(10, 12, () => ({ score: 1 })),
      ),
      writer(300, rows(50, 59, flat(2))),
    );
    expect(job.metrics).toEqual({ loss: [61, 0, 2, 59], test: [1, 0, 1, 0], score: [3, 0, 1, 12] });
    expect([restartsOf(job), job.attempts.length]).toEqual([[], 2]);
  });
});

test("a tag with two kinds of value is shown as each", async () => {
  const both = (step) => [
    event.scalar("reward", step, step),
    summary.histogram("reward", step, [[0, 1, 5]]),
  ];
  const job = await only([event.version(), range(0, 4).map(both)]);
  expect(job.tags.map(({ tag, plugin, points }) => [tag, plugin, points])).toEqual([
    ["reward", "scalars", 5],
    ["reward", "histograms", 5],
  ]);
  expect(job.metrics).toEqual({ reward: [5, 0, 4, 4] });
});

test("a tag that counts epochs finds its x by the clock, and one that counts batches by step", async () => {
  const epoch = (n) => [
    ...rows(50 * n, 50 * n + 49, flat(1)),
    [n, { val: 1 }],
    [50 * n + 49, { epoch: n }],
  ];
  const job = await only(writer(0, range(0, 9).flatMap(epoch)));
  expect([...(await job.draw("val", { x_axis: "tag" })).lines[0].stroke.x]).toEqual(range(0, 9));
  expect((await job.draw("loss", { x_axis: "tag" })).lines[0].without_x).toBe(49);
});

test("a tag says what its steps count", async () => {
  const epoch = (n) => [
    ...rows(50 * n, 50 * n + 49, (step) => ({ loss: 1, ...(step < 99 && { early: 1 }) })),
    [n, { val: 1 }],
    [0, { stepless: n }],
  ];
  const { tags } = await only(writer(0, range(0, 9).flatMap(epoch)));
  expect(tags.map(({ tag, counter }) => `${tag} ${counter}`)).toEqual([
    "loss steps",
    "early steps",
    "val slower",
    "stepless positions",
  ]);
});

test("the earliest NaN leads, however many losses break later", async () => {
  const parts = (step) =>
    Object.fromEntries(range(0, 4).map((n) => [`loss/${n}`, step < 200 ? 1 : NaN]));
  const { findings } = await only(
    writer(
      0,
      rows(0, 299, (step) => ({ ...parts(step), grad_norm: step === 100 ? NaN : 1 })),
    ),
  );
  expect(findings).toMatchObject([
    {
      is_error: true,
      lead: { spot: { tag: "grad_norm", step: 100 } },
      clues: [{ spot: { step: 200 } }],
      tags: 6,
    },
  ]);
});

describe("one training", () => {
  const curve = (tag = "loss", time = 0, first = 0) =>
    writer(
      time,
      rows(first, first + 9, () => ({ [tag]: 1 })),
    );
  const args = (time) =>
    event.value(
      "args/text_summary",
      0,
      [
        metadata("text"),
        field.bytes(8, ...tensor("string", [1], [`{"pad": "${"x".repeat(5000)}"}`])),
      ],
      START_TIME + time,
    );
  const results = (...tags) => [
    event.version(),
    hparams.experiment(),
    hparams.start({ lr: 1 }),
    tags.map((tag) => event.scalar(tag, 0, 5)),
  ];
  const inFolders = (folders) =>
    Object.fromEntries(
      Object.entries(folders).map(([path, records]) => [`${path}/${eventFile()}`, records]),
    );
  const namesOf = async (folders) =>
    Object.fromEntries(
      Object.entries(await trainingsOf(inFolders(folders))).map(([name, { metrics }]) => [
        name,
        Object.keys(metrics).sort(),
      ]),
    );

  test("has the folders of add_scalars and of one add_hparams, and no others", async () => {
    expect(
      await namesOf({
        a: curve("acc"),
        "a/loss_train": curve(),
        "a/loss/val": curve(),
        "a/1700000000.5": results("acc", "best"),
        "a/lr_0.1": writer(
          0,
          rows(0, 9, () => ({ lr: 1, loss: 1 })),
        ),
        sweep: curve(),
        "sweep/1": results("acc"),
        "sweep/2": results("acc"),
      }),
    ).toEqual({
      a: ["acc", "best", "hparams/acc", "loss/val/loss", "loss_train/loss"],
      "a/lr_0.1": ["loss", "lr"],
      sweep: ["loss"],
      "sweep/1": ["acc"],
      "sweep/2": ["acc"],
    });
  });

  test("has Keras's train and validation, if both are there", async () => {
    expect(
      await namesOf({ "a/train": curve(), "a/validation": curve(), "b/train": curve() }),
    ).toEqual({
      a: ["train/loss", "validation/loss"],
      "b/train": ["loss"],
    });
  });

  test("has a Hugging Face job's resumes, and not PyTorch's own folders", async () => {
    const found = await trainingsOf(
      inFolders({
        "out/runs/Aug22": [event.version(), args(0), curve().slice(1)],
        "out/runs/Aug23": [event.version(), args(100), curve("loss", 100, 5).slice(1)],
        "out/runs/Aug24": curve("loss", 200),
      }),
    );
    expect(Object.keys(found)).toEqual(["out", "out/runs/Aug24"]);
    expect([found.out.metrics.loss, restartsOf(found.out)]).toEqual([[15, 5, 1, 14], [5]]);
  });

  test("is not made of two downloads of a text log", async () => {
    const found = await trainingsOf({
      "metrics.csv": "step,loss\n1,1\n",
      "metrics (1).csv": "step,loss\n1,2\n",
    });
    expect(Object.values(found).map(({ name, metrics }) => [name, metrics.loss[2]])).toEqual([
      [".", 1],
      ["metrics (1).csv", 2],
    ]);
  });

  test("is made of loose files only if they continue each other", async () => {
    const files = numbered(curve(), curve("loss", 100), curve("loss", 200, 6), curve("loss", 300));
    const found = await trainingsOf(files, { isLoose: true });
    expect(Object.values(found).map(({ name, metrics }) => [name, metrics.loss])).toEqual([
      [eventFile(0), [10, 0, 1, 9]],
      [eventFile(1), [16, 4, 1, 15]],
      [eventFile(3), [10, 0, 1, 9]],
    ]);
  });
});

test("following ranks through a resume gives what reading afresh does, at every moment", async () => {
  const random = seeded(7);
  const attempt = (n, first, last) =>
    [0, 1].map((rank) => ({
      path: `job/${eventFile(2 * n + rank)}`,
      left: Buffer.concat(
        writer(
          100 * n + rank / 10,
          rows(first, last, (step) => ({ loss: 100 * n + rank + step / 64 })),
        ),
      ),
    }));
  const folder = makeFolder({});
  const followed = follow(folder);
  const plain = async (read) => {
    const { job } = await read();
    const curve = job.metrics.loss && (await job.draw("loss"));
    return { metrics: job.metrics, attempts: job.attempts, curve };
  };
  let last = { metrics: {} };
  for (const ranks of [attempt(0, 0, 39), attempt(1, 20, 29)]) {
    while (ranks.some(({ left }) => left.length > 0)) {
      const rank = ranks[random(2)];
      const size = random(400);
      mkdirSync(dirname(join(folder, rank.path)), { recursive: true });
      appendFileSync(join(folder, rank.path), rank.left.subarray(0, size));
      rank.left = rank.left.subarray(size);
      last = await plain(followed);
      expect(last).toEqual(await plain(follow(folder)));
    }
  }
  expect(last.metrics.loss.slice(0, 2)).toEqual([60, 40]);
});
