import { describe, expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { event, makeFolder, makeRuns, START_TIME } from "../support/records.mjs";
import { summary } from "../support/summaries.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

function randomNumbers(seed) {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

async function findingsIn(folder) {
  const entries = (await openFolder(folder)).trainings.map(async ({ unit }) => [
    unit.name,
    await unit.ask("training.findings", {}),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}
const findingsOf = (runs) => findingsIn(makeRuns(runs));

/** By run, "kind step" of each finding. */
async function briefly(runs) {
  const found = Object.entries(await findingsOf(runs));
  return Object.fromEntries(
    found.map(([name, { findings }]) => [
      name,
      findings.map(({ kind, lead }) => `${kind} ${lead.spot.step}`),
    ]),
  );
}

const curve = (tag, count, valueAt, every = 1) =>
  Array.from({ length: count / every }, (_, i) => event.scalar(tag, i * every, valueAt(i * every)));
const loss = (count, valueAt) => curve("loss", count, valueAt);
const learning = (step) => 0.4 + 1.9 * Math.exp(-step / 30);

describe("no alarm is raised", () => {
  test("by noise, decay and rhythm of any length", async () => {
    const { uniform, normal } = randomNumbers(1);
    const shapes = {
      noisy: () => 1 + 0.2 * normal(),
      heavyTail: () => Math.exp(normal()),
      exponential: () => -Math.log(uniform()),
      decaying: (step, count) => Math.exp((-9 * step) / count + 0.3 * normal()),
      power: (step) => 5 / (step + 1) + 0.01 * uniform(),
      aroundZero: () => normal(),
      crossingZero: (step, count) => 2 - (5 * step) / count + 0.05 * normal(),
      constant: () => 0.25,
      mostlyZero: () => (uniform() < 0.05 ? uniform() : 0),
      rounded: (step, count) => Number(Math.exp((-15 * step) / count).toFixed(4)),
      sawtooth: (step) => 3 - (step % 10) / 5,
      warmRestarts: (step, count) =>
        0.3 +
        Math.exp((-30 * step) / count) * 2 +
        0.15 * (1 + Math.cos(Math.PI * (((4 * step) / count) % 1))),
    };
    const runs = {};
    for (const [name, shape] of Object.entries(shapes))
      for (const count of [1, 5, 12, 30, 60, 127, 128, 500, 5000])
        runs[`${name}-${count}`] = loss(count, (step) => shape(step, count));
    const found = Object.entries(await briefly(runs));
    expect(found).toHaveLength(108);
    expect(found.filter(([, findings]) => findings.length > 0)).toEqual([]);
  });

  test("among 20,000 tags of plain noise", async () => {
    const { uniform, normal } = randomNumbers(3);
    const noises = [uniform, normal, () => 1 + 0.1 * normal(), () => Math.exp(normal())];
    const tags = Array.from(
      { length: 20_000 },
      (_, i) => `${["loss", "grad_norm", "val_loss", "accuracy", "reward"][i % 5]}/${i}`,
    );
    const lines = rows(0, 99, () => tags.map((_, i) => noises[i % 4]().toFixed(4))).map((row) =>
      row.flat().join(","),
    );
    const found = await findingsIn(
      makeFolder({ "metrics.csv": `step,${tags.join(",")}\n${lines.join("\n")}\n` }),
    );
    expect(found["."]).toMatchObject({ findings: [], could_judge: true });
  });

  test("by one term of a falling loss, an agent's or a GAN's losses, or a schedule", async () => {
    const rising = (step) => 0.1 + step / 20;
    const found = await briefly({
      term: [
        loss(300, learning),
        curve("kl_loss", 300, rising),
        curve("aux_loss", 300, (step) => (step < 100 ? 1 + Math.sin(step) / 9 : 0)),
      ],
      agent: [curve("train/loss", 300, rising), curve("rollout/ep_rew_mean", 300, rising)],
      gan: [curve("Loss/D", 300, learning), curve("Loss/G", 300, rising)],
      schedule: [
        curve("lr", 300, (step) => (step === 200 ? 1 : 0.01)),
        curve("loss_scale", 300, rising),
      ],
    });
    expect(found).toEqual({ term: [], agent: [], gan: [], schedule: [] });
  });
});

test("each kind is found at the step where it began", async () => {
  const { normal } = randomNumbers(2);
  const noisy = (valueAt) => loss(1000, (step) => valueAt(step) * (1 + 0.04 * normal()));
  const from = (first, later) =>
    noisy((step) => (step < first ? learning(step) : later(step - first)));
  expect(
    await briefly({
      twoSpikes: noisy((step) => learning(step) * ({ 300: 8, 770: 5 }[step] ?? 1)),
      slowSpike: from(600, (since) => 0.4 + 4 * 0.9 ** since),
      negative: loss(400, (step) => (step === 200 ? 3 : -5 + 0.1 * normal())),
      cutShort: from(999, () => 30),
      belowItsStart: from(600, () => 1.2),
      huge: from(600, (since) => 1e3 + 1e7 * 0.9 ** since),
      atTheEnd: from(996, (since) => 10 * 10 ** since),
      chance: from(600, () => 2.3),
      zero: from(600, () => 0),
      reward: curve("episode_reward", 1000, (step) => 20 + (step < 600 ? step : 0) + 5 * normal()),
      overfit: [
        noisy((step) => Math.exp(-step / 300)),
        curve("val_loss", 1000, (step) => 1 + ((step - 400) / 800) ** 2, 50),
      ],
      bothUp: [
        from(600, () => 1.2),
        curve("val_loss", 1000, (step) => (step < 600 ? learning(step) : 1.3), 50),
      ],
    }),
  ).toEqual({
    twoSpikes: ["spike 300", "spike 770"],
    slowSpike: ["spike 600"],
    negative: ["spike 200"],
    cutShort: ["spike 999"],
    belowItsStart: ["diverged 600"],
    huge: ["diverged 600"],
    atTheEnd: ["diverged 996"],
    chance: ["collapsed 600"],
    zero: ["collapsed 600"],
    reward: ["collapsed 600"],
    overfit: ["overfitting 400"],
    bothUp: ["diverged 600"],
  });
});

test("names neither raise an alarm nor silence one", async () => {
  const rising = (step) => (step < 60 ? 0 : (step - 60) / 100);
  const blowsUp = loss(300, (step) => (step < 200 ? learning(step) : 20 + Math.sin(step)));
  const falls = (tag) => curve(tag, 300, (step) => (step < 150 ? 50 : 20) + Math.sin(step));
  expect(
    await briefly({
      warmedTerm: [curve("gpt2_loss", 300, learning), curve("kl_loss", 300, rising)],
      lateStart: loss(300, (step) => (step < 60 ? 0 : learning(step - 60))),
      notScores: [
        falls("forward_pass_ms"),
        falls("top_k"),
        falls("d_acc"),
        falls("val_hd95_score"),
      ],
      money: [loss(300, learning), curve("total_cost", 300, rising)],
      hinge: loss(300, (step) => Math.max(1 - step / 200, 0)),
      solid: [blowsUp, curve("loss_3d", 300, learning), curve("return_mae", 300, learning)],
      fineTune: loss(300, (step) => (step < 200 ? 2 : 3.7) + Math.sin(step) / 50),
      steady: loss(300, (step) => learning(step) + Math.max(step - 150, 0) / 90),
      diffusion: curve("timestep_loss", 300, (step) => (step < 200 ? 1 : NaN)),
      diedEarly: curve("train/loss", 40, (step) => (step < 3 ? 3 - step / 10 : 0)),
    }),
  ).toEqual({
    ...{ warmedTerm: [], lateStart: [], notScores: [], money: [], hinge: [] },
    solid: ["diverged 200"],
    fineTune: ["diverged 200"],
    steady: [expect.stringMatching(/^diverged 1[56]\d$/)],
    diffusion: ["non_finite 200"],
    diedEarly: ["collapsed 3"],
  });
});

test("one incident is one finding, which tells what moved first", async () => {
  const broken = (valueAt) => (step) => (step < 250 ? valueAt(step) : NaN);
  const { job } = await findingsOf({
    job: [
      loss(
        300,
        broken((step) => (step < 200 ? learning(step) : 1.1 ** (step - 199))),
      ),
      curve(
        "grad_norm",
        300,
        broken((step) => (step < 190 ? 1 + Math.sin(step) / 9 : 4 * 1.2 ** (step - 190))),
      ),
      curve("lr", 300, (step) => Math.min(step, 185, 400 - step) / 1000),
      curve("val_loss", 300, broken(learning), 50),
      curve("best", 300, (step) => (step === 0 ? Infinity : 1)),
    ],
  });
  expect(job.findings).toMatchObject([
    {
      kind: "non_finite",
      is_error: true,
      lead: { spot: { tag: "loss", step: 250 } },
      began: { tag: "grad_norm", step: 190 },
      sound_step: 189,
      tags: 3,
      leading_clues: 3,
    },
  ]);
  expect(job.findings[0].clues[0].text).toBe("lr reaches its peak of 0.185 at step 185.");
  expect(job).toMatchObject({ routine: [{ spot: { tag: "best" } }], routine_tags: 1 });
});

test("a dead Hugging Face run does not recover, and a scaler's first overflows stay apart", async () => {
  const { dead } = await findingsOf({
    dead: [
      curve("train/loss", 200, (step) => (step < 120 ? learning(step) : 0)),
      curve("train/grad_norm", 200, (step) => (step < 2 ? Infinity : step < 120 ? 1 : NaN)),
    ],
  });
  expect(
    dead.findings.map(({ is_error, lead, clues }) => [is_error, lead.text, clues.length]),
  ).toEqual([
    [true, "train/grad_norm is NaN at step 120, and does not recover.", 1],
    [
      false,
      "train/grad_norm is Inf at step 0, with 2 points in all that are not finite, and recovers.",
      0,
    ],
  ]);
});

test("a gap and a slowdown are stalls, and pauses and the start-up are not", async () => {
  const timed = (secondsAt, isEvaluated = (_step) => false) => {
    let time = START_TIME;
    return rows(0, 399, secondsAt).flatMap(([step, seconds]) => {
      time += seconds;
      return [
        isEvaluated(step) ? event.scalar("val_loss", step, 1, time - 1) : [],
        event.scalar("loss", step, 1, time),
      ];
    });
  };
  const each100 = (step) => step % 100 === 99;
  expect(
    await briefly({
      gap: timed((step) => (step === 170 ? 3000 : each100(step) ? 200 : 2)),
      slow: timed((step) => (step < 300 ? 2 : 7)),
      slowBetweenPauses: timed((step) => (step < 200 ? 8 : 34) + (step % 5 === 3 ? 200 : 0)),
      saves: timed((step) => (each100(step) ? 2000 : 2)),
      oneEvaluation: timed(
        (step) => (step === 300 ? 900 : 2),
        (step) => step === 300,
      ),
      startUp: timed((step) => (step === 1 ? 900 : 2)),
    }),
  ).toEqual({
    gap: ["stall 169"],
    slow: ["stall 299"],
    slowBetweenPauses: ["stall 199"],
    saves: [],
    oneEvaluation: [],
    startUp: [],
  });
});

test("a restart says what went wrong in the part that it superseded", async () => {
  const found = await findingsIn(
    makeFolder({
      [eventFile(0)]: writer(
        0,
        rows(0, 299, (step) => ({ loss: step < 200 ? learning(step) : step / 4 })),
      ),
      [eventFile(1)]: writer(
        90_000,
        rows(150, 399, (step) => ({ loss: learning(step) })),
      ),
    }),
  );
  expect(found["."].findings).toMatchObject([
    {
      kind: "restart",
      is_error: false,
      clues: [{ text: expect.stringContaining("loss rises from step 200 on"), spot: { run: "." } }],
    },
  ]);
});

test("the layer whose histogram grows first is named, and none if all are calm", async () => {
  const layer = (tag, from) =>
    rows(0, 19, (step) => summary.histogram(tag, step, [[-1, step < from ? 1 : 40, 5]])).map(
      ([, record]) => record,
    );
  const [{ unit }] = (
    await openFolder(makeRuns({ job: [layer("a", 19), layer("b", 18), layer("c", 99)] }))
  ).trainings;
  expect((await unit.ask("training.first_layer", { step: 19 })).text).toBe(
    "The histogram of b grows first of 3: its largest magnitude goes from 1 at step 15 to 40 at step 18.",
  );
  expect(await unit.ask("training.first_layer", { step: 17 })).toBeNull();
});
