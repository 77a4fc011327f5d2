import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../dist/library/node.js";
import { huggingFaceSweep } from "../support/hugging-face.mjs";
import { makeFolder, START_TIME } from "../support/records.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const losses = (time, first, last, loss) =>
  writer(
    time,
    rows(first, last, () => ({ loss })),
  );

test("a training gives the points that count, and the superseded ones on request", async () => {
  const logs = await open(
    makeFolder({
      [eventFile(0)]: losses(0, 0, 3, 1),
      [eventFile(1)]: losses(10, 2, 3, 2),
      "params.json": '{"optimizer": {"lr": 0.1}}',
    }),
  );
  const training = logs.training();
  expect(training.attempts[1]).toEqual({
    restartStep: 2,
    firstStep: 2,
    highestStep: 3,
    beganAt: START_TIME + 10,
    endedAt: START_TIME + 11,
  });
  expect(await training.metrics()).toEqual(
    new Map([["loss", { count: 4, superseded: 2, last: 2, lastStep: 3 }]]),
  );
  const counting = await training.history("loss");
  expect([[...counting.values], [...counting.attempts]]).toEqual([
    [1, 1, 2, 2],
    [0, 0, 1, 1],
  ]);
  expect([...(await training.history("loss", { superseded: true })).superseded]).toEqual([
    0, 0, 1, 1, 0, 0,
  ]);
  expect(await training.config()).toEqual(new Map([["optimizer.lr", 0.1]]));
  expect(await training.runs[0].count("loss")).toBe(6);
  await expect(training.history("acc")).rejects.toMatchObject({ code: "not_found" });
});

test.each(["logs", "run"])(
  "a run stays the same object when %s.reload() finds its validation",
  async (which) => {
    const folder = makeFolder({ [`job/train/${eventFile()}`]: losses(0, 0, 3, 1) });
    const logs = await open(folder);
    const [run, alone] = [logs.run(), logs.training("job/train")];
    mkdirSync(join(folder, "job/validation"));
    writeFileSync(join(folder, "job/validation", eventFile()), Buffer.concat(losses(0, 0, 1, 2)));
    await { logs, run }[which].reload();
    expect(logs.trainings.map(({ name }) => name)).toEqual(["job"]);
    expect(logs.training().runs[0]).toBe(run);
    expect([await run.count("loss"), await logs.run("job/validation").count("loss")]).toEqual([
      4, 2,
    ]);
    await expect(alone.metrics()).rejects.toMatchObject({ code: "closed" });
  },
);

test("findings() explains what went wrong, and passes over a checkpoint that holds a NaN", async () => {
  const { findings, unjudged } = await (await open(huggingFaceSweep({ firstBad: 100 }))).findings();
  expect(unjudged).toEqual([]);
  expect(findings).toMatchObject([
    {
      kind: "diverged",
      level: "error",
      run: "hot",
      configDifference: { settings: [{ key: "learning_rate", value: "0.03" }] },
      checkpoint: { name: "hot/checkpoint-50", health: "healthy" },
    },
  ]);
});
