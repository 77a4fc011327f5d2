import { expect, test } from "vitest";
import { settingsOf } from "./seeds.ts";

type Config = Record<string, string | number>;

/** Each run is a config or a name, or both. Gives the setting of each. */
function settings(...runs: (Config | string | [string, Config])[]) {
  const trials = runs.map((run, id) => {
    const [name, config] = Array.isArray(run)
      ? run
      : typeof run === "string"
        ? [run, {}]
        : [`r${id}`, run];
    const entries = Object.entries(config).map(([key, value]) => [
      key,
      { text: String(value), number: typeof value === "number" ? value : null },
    ]);
    return { id, name, hparams: new Map(entries as never) };
  });
  const { names } = settingsOf(trials as never);
  return trials.map(({ id }) => names.get(id));
}

/** Two rates with two seeds each. */
const grid = (more: (run: number, seed: number) => Config) =>
  [0, 1, 2, 3].map((run) => ({ lr: run < 2 ? 0.1 : 0.2, seed: run % 2, ...more(run, run % 2) }));

const BY_RATE = ["lr=0.1", "lr=0.1", "lr=0.2", "lr=0.2"];

test.each<[string, (run: number, seed: number) => Config]>([
  ["a folder", (run) => ({ output_dir: `out/${run}`, "trainer.logDir": `logs/${run}` })],
  ["text under any key", (run) => ({ nickname: ["otter", "lynx", "heron", "newt"][run] ?? "" })],
  ["a job's number", (run) => ({ slurm: 8800 + run })],
  ["a time", (run) => ({ began: 1_700_000_000.25 + run })],
  ["a machine that some runs share", (run) => ({ hostname: run === 0 ? "a" : "b" })],
  ["what follows from the seed", (_, seed) => ({ init: `start${seed}.pt`, dataSeed: seed + 5 })],
])("%s does not split the seeds of a setting", (_, more) => {
  expect(settings(...grid(more))).toEqual(BY_RATE);
});

test("a name does not split seeds that were drawn at random", () => {
  expect(settings(...grid((run) => ({ seed: 97 * run, name: "abcd"[run] ?? "" })))).toEqual(
    BY_RATE,
  );
});

test("what a search varies for each run is a setting", () => {
  expect(new Set(settings(...grid((run) => ({ dropout: 0.11 + run / 10 })))).size).toBe(4);
  const once = (key: string, ...values: (string | number)[]) =>
    settings(...values.map((value, seed) => ({ seed, [key]: value })));
  expect(once("width", 16, 32)).toEqual(["width=16", "width=32"]);
  expect(once("model_name", "net18", "net50")).toEqual(["model_name=net18", "model_name=net50"]);
  expect(once("exp_name", "ppo", "dqn")).toEqual(["exp_name=ppo", "exp_name=dqn"]);
  expect(once("name", "train", "train2")).toEqual(["all seeds", "all seeds"]);
});

test("a name that seeds share is a setting", () => {
  const runs = ["ppo", "dqn"].flatMap((name) => [1, 2].map((seed) => ({ name, seed })));
  expect(settings(...runs)).toEqual(["name=ppo", "name=ppo", "name=dqn", "name=dqn"]);
});

test("the names of runs tell what their configs do not", () => {
  expect(
    settings("ppo_seed1_20240131-101500", "ppo_seed2_20240131-111500", "sac/seed=1", "notes"),
  ).toEqual(["ppo", "ppo", "sac", undefined]);
  const named = ["a", "b"].flatMap((stem) =>
    [0, 1].map((seed): [string, Config] => [`${stem}_seed${seed}`, { seed, lr: 1 }]),
  );
  expect(settings(...named)).toEqual(["a", "a", "b", "b"]);
});

test("without a varied seed there are no settings", () => {
  expect(settings({ lr: 1, seed: 0 }, { lr: 2, seed: 0 })).toEqual([undefined, undefined]);
});
