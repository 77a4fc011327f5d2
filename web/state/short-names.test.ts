import { expect, test } from "vitest";
import { shortNames } from "./short-names.ts";

test.each([
  ["version_2 version_10", "version_2 version_10"],
  [
    "outputs/bert-base-uncased/lr_1e-5/runs outputs/bert-base-uncased/lr_3e-5/runs",
    "lr_1e-5 lr_3e-5",
  ],
  [
    "sweep/lr=0.1,batch=32,opt=sgd,seed=1 sweep/lr=0.2,batch=32,opt=sgd,seed=2",
    "lr=0.1…seed=1 lr=0.2…seed=2",
  ],
  ["lightning_logs/resnet/version_0 lightning_logs/resnet/version_1", "version_0 version_1"],
  ["HalfCheetah-v4__ppo_continuous__1 HalfCheetah-v4__sac_continuous__2", "ppo…1 sac…2"],
  ["experiments/long_baseline experiments/long_baseline_wide", "experiments/long_baseline wide"],
  // The same words in another order would leave nothing to tell them apart.
  ["experiments/teacher_student_x experiments/student_teacher_x", ""],
])("%s", (names, expected) => {
  const all = names.split(" ");
  const short = shortNames(all);
  expect(all.map((name) => short.get(name) ?? name).join(" ")).toBe(expected || names);
});

test("a space ends no word, and a comma and a space do", () => {
  const shortOf = (...names: string[]) => [...shortNames(names).values()];
  expect(shortOf("my logs/baseline/first_try", "my logs (1)/baseline/first_try")).toEqual([
    "my logs",
    "my logs (1)",
  ]);
  expect(shortOf("lr=0.1, width=64, opt=adam", "lr=0.2, width=32, opt=adam")).toEqual([
    "lr=0.1, width=64",
    "lr=0.2, width=32",
  ]);
});
