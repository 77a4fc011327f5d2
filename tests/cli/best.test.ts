import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { curve, hparams } from "../support/hparams.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";

async function best(folder, ...flags) {
  const { status, stderr, json } = await tensorloupe("best", folder, "--json", ...flags);
  expect([status, stderr]).toEqual([0, ""]);
  return json();
}

const namesOf = ({ runs }) => runs.map(({ name }) => name).join(" ");
const rising = (tags, end) => tags.map((tag) => curve(tag, 1, end));
/** Every tag ends higher in b. */
const pairOf = (tags) => ({ a: rising(tags, 2), b: rising(tags, 3) });

test("runs are ranked by their best value, with what is not finite last", async () => {
  const folder = makeRuns({
    gone: curve("val_loss", NaN, NaN),
    late: curve("val_loss", 4, 1, NaN),
    none: curve("lr", 1),
    run10: curve("val_loss", 3, 2, 2.5),
    run9: curve("val_loss", 2, 5),
  });
  expect(await best(folder)).toEqual({
    metric: "val_loss",
    goal: "min",
    goal_is_guess: false,
    chosen_by: null,
    by: "best",
    runs: [
      { name: "late", value: 1, step: 1, broke_down: true },
      { name: "run9", value: 2, step: 0 },
      { name: "run10", value: 2, step: 1 },
      { name: "gone", value: "NaN", step: 1, broke_down: true },
    ],
    settings: [],
    unranked: ["none"],
  });
  expect(namesOf(await best(folder, "--by", "last"))).toBe("run10 run9 gone late");
  expect((await tensorloupe("best", folder)).stdout).toMatch(/late +1 +1 +ends in NaN\n/);
});

test.each([
  [
    "rollout/ep_rew_mean",
    "max",
    ["train/actor_loss", "train/critic_loss", "train/loss", "time/fps"],
  ],
  ["ray/tune/episode_reward_mean", "max", ["ray/tune/episode_reward_max", "ray/tune/done"]],
  ["metrics/mAP50-95(B)", "max", ["val/box_loss", "metrics/mAP50(B)", "metrics/precision(B)"]],
  ["eval/accuracy", "max", ["eval/loss", "train/loss", "eval/samples_per_second"]],
  ["val_loss", "min", ["train_acc", "train_loss", "epoch", "hp_metric"]],
])("%s ranks before the other tags of its trainer", async (metric, goal, others) => {
  expect(await best(makeRuns(pairOf([...others, metric])))).toMatchObject({ metric, goal });
});

test("a score that few runs have does not rank them all", async () => {
  const folder = makeRuns({ a: rising(["val_loss"], 2), c: rising(["val_loss", "test_acc"], 4) });
  expect((await best(folder)).metric).toBe("val_loss");
});

test.each([
  [{ metric_for_best_model: "loss", greater_is_better: false }, "eval/loss", "min"],
  [{ metric_for_best_model: "eval_gain", greater_is_better: true }, "eval/gain", "max"],
  [
    { scheduler: { monitor: "eval/loss" }, checkpoint: { monitor: "eval/gain", mode: "max" } },
    "eval/gain",
    "max",
  ],
  [
    {
      callbacks: [
        { class_path: "EarlyStopping", init_args: { monitor: "eval/loss" } },
        { class_path: "ModelCheckpoint", init_args: { monitor: "eval/gain", mode: "max" } },
      ],
    },
    "eval/gain",
    "max",
  ],
  [{ metric: "gain", mode: "max" }, "ray/tune/gain", "max"],
  [{ metric: "gain", mode: "train", monitor: "absent" }, "eval/accuracy", "max"],
])("the config %j chooses %s", async (config, metric, goal) => {
  const records = rising(["eval/accuracy", "eval/loss", "eval/gain", "ray/tune/gain"], 2);
  const folder = makeFolder({
    [`a/${EVENT_FILE}`]: [event.version(), records],
    "a/params.json": JSON.stringify(config),
  });
  expect(await best(folder)).toMatchObject({ metric, goal, goal_is_guess: false });
});

test("a direction that nothing tells is called a guess, until it is given", async () => {
  const folder = makeRuns(pairOf(["gain", "lr", "epoch"]));
  expect(await best(folder)).toMatchObject({ metric: "gain", goal: "min", goal_is_guess: true });
  expect((await tensorloupe("best", folder)).stdout).toContain("that is a guess");
  const given = await best(folder, "--goal", "max");
  expect([namesOf(given), given.goal_is_guess]).toEqual(["b a", false]);
});

test("a placeholder never wins", async () => {
  const run = (lr, ...values) => [
    event.scalar("hp/val_loss", 0, 0),
    hparams.experiment(["", "hp/val_loss"]),
    hparams.start({ lr }),
    values.map((value, i) => event.scalar("hp/val_loss", 9 + 10 * i, value)),
  ];
  const ranking = await best(makeRuns({ v0: run(1, 3, 2.5), v1: run(2, 1, 0.125), v2: run(3) }));
  expect(ranking.runs).toEqual([
    { name: "v1", value: 0.125, step: 19 },
    { name: "v0", value: 2.5, step: 19 },
  ]);
  expect(ranking.unranked).toEqual(["v2"]);
});

test.each(["best", "last", "tail"])(
  "the loss of 0 of a dead run does not win by %s",
  async (by) => {
    const folder = makeRuns({
      alive: curve("train/loss", 3, 2, 1, 1, 1),
      dead: curve("train/loss", 3, 2, 0, 0, 0),
    });
    const { runs } = await best(folder, "--by", by);
    expect(runs[1]).toMatchObject({
      name: "dead",
      value: by === "best" ? 2 : "NaN",
      broke_down: true,
    });
  },
);

test("a noisy metric can be ranked by the mean of its last points", async () => {
  const reward = (valueAt) => event.scalars("episodic_return", 0, 99, valueAt);
  const folder = makeRuns({
    lucky: reward((step) => (step === 99 ? 500 : 10)),
    steady: reward((step) => step),
  });
  expect(namesOf(await best(folder))).toBe("lucky steady");
  expect((await best(folder, "--by", "tail")).runs).toEqual([
    { name: "steady", value: (90 + 99) / 2, step: 99 },
    { name: "lucky", value: (9 * 10 + 500) / 10, step: 99 },
  ]);
});

test("settings are ranked by the mean of their seeds, whatever output_dir is", async () => {
  const losses = { 1: [0.5, 8, 9], 2: [1, 2, 6], 3: [4, 4, 4], 4: [0.25, NaN, 0.25] };
  const runs = Object.entries(losses).flatMap(([lr, values]) =>
    values.map((value, seed) => [
      `r${lr}${seed}`,
      [hparams.start({ lr, seed, output_dir: `out/${lr}${seed}` }), curve("val_loss", value)],
    ]),
  );
  const { settings } = await best(makeRuns(Object.fromEntries(runs)));
  expect(settings.map(({ name }) => name)).toEqual(["lr=2", "lr=3", "lr=1", "lr=4"]);
  expect(settings[0]).toEqual({
    name: "lr=2",
    mean: expect.closeTo(3, 12),
    standard_error: expect.closeTo(Math.sqrt((2 ** 2 + 1 ** 2 + 3 ** 2) / 2 / 3), 12),
    runs: ["r20", "r21", "r22"],
  });
  expect(settings[3]).toMatchObject({ mean: "NaN", standard_error: null });
});

test("a tag of both of Keras's folders means that of validation", async () => {
  const folder = makeRuns({
    "k/train": curve("epoch_loss", 1),
    "k/validation": curve("epoch_loss", 2),
  });
  expect(await best(folder, "--metric", "epoch_loss")).toMatchObject({
    metric: "validation/epoch_loss",
    runs: [{ name: "k", value: 2 }],
  });
});

test("a call that names no metric to rank by lists those that there are", async () => {
  const folder = makeRuns(pairOf(["actor_loss", "epoch"]));
  for (const flags of [[], ["--metric", "absent"]]) {
    const { status, stdout, stderr } = await tensorloupe("best", folder, ...flags);
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toContain("Give --metric one of actor_loss, epoch.");
  }
  expect((await tensorloupe("best", folder, "--by", "luck")).status).toBe(2);
});
