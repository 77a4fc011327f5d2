import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../dist/library/node.js";
import { chromeTrace, GEMM, gpuSteps } from "../support/profiles.mjs";
import { makeFolder } from "../support/records.mjs";

test("a profile gives its verdict, steps, ops and memory", async () => {
  const [profile] = await (
    await open(makeFolder({ "a.json": chromeTrace(gpuSteps()) }))
  ).profiles();
  expect(await profile.verdict()).toMatchObject({
    bottleneck: "input",
    isClear: true,
    share: 0.64,
  });
  expect((await profile.steps())[1]).toMatchObject({ startUs: 10_000, partsUs: { compute: 3000 } });
  expect((await profile.ops())[1]).toMatchObject({ name: GEMM, selfUs: 9000, isOnDevice: true });
  expect(await profile.memory()).toMatchObject([{ device: "cuda:0", peakBytes: 3.5e9 }]);
});

test("profiles are read only once they are asked for, and are then reloaded", async () => {
  const folder = makeFolder({ "a.json": chromeTrace(gpuSteps()).slice(0, -9) });
  const logs = await open(folder);
  expect(await logs.diagnostics()).toEqual([]);
  const [first] = await logs.profiles();
  expect(await logs.diagnostics()).toMatchObject([{ code: "truncated", path: "a.json" }]);
  writeFileSync(join(folder, "b.json"), chromeTrace([]));
  await logs.reload();
  const all = await logs.profiles();
  expect([all[0] === first, all.map(({ name }) => name)]).toEqual([true, ["a.json", "b.json"]]);
});
