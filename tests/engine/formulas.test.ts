import { expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const trainingOf = async (...writers) =>
  (await openFolder(makeFolder(Object.fromEntries(writers.map((one, i) => [eventFile(i), one])))))
    .trainings[0].unit;

async function derive(unit, formula, baseline = []) {
  const { lines } = await unit.ask("run.curve", { track: { formula, baseline, pixels: 1000 } });
  return lines.map(({ stroke }) => [...stroke.x].map((x, i) => [x, stroke.values[i]]));
}

const job = () =>
  trainingOf(
    writer(0, [
      [0, { "train/loss": 8, tokens: 0 }],
      [2, { "train/loss": 4, tokens: 100, "val acc": 0.5 }],
      [3, { "eval/loss": 5 }],
      [4, { "train/loss": 2, tokens: 400, "val acc": 0.75 }],
      [6, { "train/loss": 3, "eval/loss": 4, "val acc": 0.25 }],
      [8, { "eval/loss": 1 }],
    ]),
  );

test.each([
  [
    "exp(eval/loss)",
    [
      [3, Math.exp(5)],
      [6, Math.exp(4)],
      [8, Math.exp(1)],
    ],
  ],
  [
    "eval/loss-train/loss",
    [
      [3, 2],
      [6, 1],
    ],
  ],
  [
    "-2^2 + 1 / (eval/loss) * 20",
    [
      [3, 0],
      [6, 1],
      [8, 16],
    ],
  ],
  [
    "rate(tokens)",
    [
      [2, 100],
      [4, 150],
    ],
  ],
  [
    "best(train/loss)",
    [
      [0, 8],
      [2, 4],
      [4, 2],
      [6, 2],
    ],
  ],
  [
    "best('val acc')",
    [
      [2, 0.5],
      [4, 0.75],
      [6, 0.75],
    ],
  ],
  [
    "max(sum(tokens), step ** 2 + time + 1)",
    [
      [0, 1],
      [2, 100],
      [4, 500],
    ],
  ],
])("%s", async (formula, expected) => {
  const [line] = await derive(await job(), formula);
  expect(line).toEqual(expected.map(([step, value]) => [step, expect.closeTo(value, 10)]));
});

test("the difference from a baseline is at the run's own steps, within the baseline's", async () => {
  const base = await trainingOf(
    writer(5000, [
      [1, { "train/loss": 1 }],
      [5, { "train/loss": 5 }],
    ]),
  );
  const points = await base.ask("training.points", { metric: "train/loss" });
  expect(await derive(await job(), "train/loss - baseline(train/loss)", [points])).toEqual([
    [
      [2, 2],
      [4, -2],
    ],
  ]);
});

test("each rank has its own line, and a rate leaves out the time between attempts", async () => {
  const tokens = (time, first, last, each) =>
    writer(
      time,
      rows(first, last, (step) => ({ tokens: each * step })),
    );
  expect(
    await derive(await trainingOf(tokens(0, 0, 2, 1), tokens(0.5, 0, 2, 3)), "diff(tokens)"),
  ).toEqual([
    [
      [1, 1],
      [2, 1],
    ],
    [
      [1, 3],
      [2, 3],
    ],
  ]);
  expect(
    await derive(await trainingOf(tokens(0, 0, 3, 5), tokens(900, 2, 3, 5)), "rate(tokens)"),
  ).toEqual([
    [
      [1, 5],
      [3, 5],
    ],
  ]);
});

test("metrics that count steps differently are not paired", async () => {
  const epoch = (n) => [...rows(20 * n, 20 * n + 19, () => ({ loss: 1 })), [n, { val_loss: 1 }]];
  const unit = await trainingOf(
    writer(
      0,
      rows(0, 9, epoch).flatMap(([, logged]) => logged),
    ),
  );
  await expect(derive(unit, "val_loss - loss")).rejects.toThrow("count their steps differently");
  await expect(derive(unit, "acc")).rejects.toMatchObject({ problem: { code: "no_such_metric" } });
});

test.each([
  ["exp(loss", "(", "not closed"],
  ["loss + ", "", "is missing"],
  ["ln(loss)", "ln", "no function"],
  ["損失 + los", "los", "No run has"],
  ["loss/2", "loss/2", "spaces around"],
  ["lr-Adam * 2", "lr", "in quotes"],
  ["min(loss)", "min", "two values"],
  ["best(1 - loss)", "best", "not known"],
  ["1 + 2", "1 + 2", "needs a metric"],
  [`${"(".repeat(60)}loss`, "(", "too deeply"],
])("the mistake in %s is shown at its place", async (formula, place, words) => {
  const { mistake } = await (await job()).ask("formula.check", {
    formula,
    known: ["loss", "損失", "lr-Adam"],
  });
  expect([formula.slice(mistake.from, mistake.to), mistake.message]).toEqual([
    place,
    expect.stringContaining(words),
  ]);
});
