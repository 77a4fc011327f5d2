import { expect, test } from "vitest";
import { filesOf } from "../support/archives.mjs";
import { tensorloupe } from "../support/engine.mjs";
import {
  chromeTrace,
  GPU_SPACE,
  gpuSteps,
  pickled,
  SNAPSHOT,
  span,
  twoRanks,
} from "../support/profiles.mjs";
import { makeFolder } from "../support/records.mjs";

const SLOW_LOADER = { "a.pt.trace.json": chromeTrace(gpuSteps()) };
const folded = (text) => text.replace(/ +/g, " ");

test("profile prints the verdict, the steps, the kernels and the straggler", async () => {
  const { status, stdout, stderr } = await tensorloupe("profile", makeFolder(twoRanks()));
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("59% of each step waits for communication between ranks.");
  expect(folded(stdout)).toContain("ProfilerStep#2 9 ms 5.1 ms 3 ms 300 µs 400 µs 100 µs 100 µs");
  expect(folded(stdout)).toContain("9 ms 9 ms 3 ampere_sgemm_128x64_tn");
  expect(stdout).toContain("Ranks: The straggler is rank 1");
});

test("two profiles are compared for one step, op by op", async () => {
  const after = makeFolder({ "b.json": chromeTrace(gpuSteps({ steps: 5, waitUs: 400 })) });
  const { message, ops } = (
    await tensorloupe("profile", after, "--against", makeFolder(SLOW_LOADER), "--json")
  ).json();
  expect(message).toBe("The median step went from 10 ms to 4 ms, 60% shorter.");
  expect(ops.filter(({ change_us }) => change_us !== 0)).toMatchObject([
    { change_us: -6000, after: { count: 1 } },
  ]);
});

test("a name from a trace cannot steer the terminal", async () => {
  const folder = makeFolder({ "a.json": chromeTrace([span("\x1b[2Jop", 0, 500)]) });
  const { stdout } = await tensorloupe("profile", folder);
  expect([stdout.includes("\x1b"), stdout.includes("\\u001b[2Jop")]).toEqual([false, true]);
});

test("a folder without a profile fails, and JAX's copy in JSON is told once", async () => {
  expect(await tensorloupe("profile", "tests/fixtures/logs/keras")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no profile was read\. To record one, .*torch\.profiler/),
  });
  const folder = makeFolder({
    "h.xplane.pb": GPU_SPACE,
    "h.trace.json.gz": chromeTrace(gpuSteps()),
  });
  expect((await tensorloupe("profile", folder)).stdout.match(/^Profile \S+/gm)).toEqual([
    "Profile h.xplane.pb:",
  ]);
});

test("check tells a clear bottleneck once, and does not fail for it", async () => {
  const folder = makeFolder({
    ...filesOf("tests/fixtures/logs/keras"),
    ...SLOW_LOADER,
    "b.json": chromeTrace(gpuSteps({ waitUs: 5000 })),
    "c.json": chromeTrace([]),
  });
  const { status, stdout } = await tensorloupe("check", folder, "--fail-on", "warning");
  expect(status).toBe(0);
  expect(stdout).toContain(
    "Bottleneck in a.pt.trace.json\n  64% of each step waits for the data loader. 1 other profile has the same bottleneck.",
  );
  expect(stdout).toContain("1 profile shows no clear bottleneck.");
  expect((await tensorloupe("check", folder, "--run", "*")).stdout).toMatch(
    /^Run (?!.*ottleneck)/s,
  );
});

test("check blames the straggler, and not the ranks that wait for it", async () => {
  const { profiles } = (await tensorloupe("check", makeFolder(twoRanks()), "--json")).json();
  expect(profiles).toMatchObject({
    stragglers: [{ profile: "rank1.pt.trace.json" }],
    bottlenecks: [{ bottleneck: "input" }],
  });
});

test("memory puts real steps before an estimate, which --static still gives alone", async () => {
  const folder = makeFolder({
    ...filesOf("tests/fixtures/graphs/torch"),
    ...SLOW_LOADER,
    "oom.pickle": pickled(SNAPSHOT),
  });
  const { stdout } = await tensorloupe("memory", folder);
  expect(folded(stdout)).toMatch(
    /^Profile a.pt.trace.json: peak 3.5 GB on cuda:0.* 2.0 GB 1 aten::linear.*An allocation of 9.0 GB failed.*estimate/s,
  );
  expect(Object.keys((await tensorloupe("memory", folder, "--static", "--json")).json())).toEqual([
    "runs",
  ]);
});

test("inspect counts a profile's spans", async () => {
  const { profiles } = (await tensorloupe("inspect", makeFolder(SLOW_LOADER), "--json")).json();
  expect(profiles).toEqual([
    { name: "a.pt.trace.json", format: "chrome", spans: 33, memory_events: 12 },
  ]);
});
