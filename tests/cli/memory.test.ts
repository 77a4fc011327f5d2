import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { event, field, makeRuns, record } from "../support/records.mjs";
import {
  CPU,
  chainGraph,
  GPU,
  recordedStep,
  traceEvent,
  trainingGraph,
} from "../support/steps.mjs";

test("memory reports recorded steps, and an estimate for a run without one", async () => {
  const logs = makeRuns({ a: recordedStep(), b: [chainGraph(2)], c: [event.scalar("loss", 0, 1)] });
  const [a, b, c] = (await tensorloupe("memory", logs, "--json")).json().runs;
  expect(a.static).toBeUndefined();
  expect(a.traces.step7[GPU].peak_bytes).toBe(9e9);
  expect(a.traces.step7[CPU]).toEqual({
    peak_bytes: 1e6,
    live_tensors: [{ node: "feed", output_id: 0, bytes: 1e6 }],
  });
  expect(b.static[CPU].peak_bytes).toBe(24_000);
  expect(c).toEqual({ name: "c" });

  const { stdout } = await tensorloupe("memory", logs);
  expect(stdout).toMatch(/GPU:0 +9\.0 GB +6\.0 GB +9\.0 GB +400 µs/);
  expect(stdout).toMatch(/recompute:\n.*\n +5\.0 GB +net\/first\/kept:0 .* 800 µs +loss/);
});

test("--static, --batch and --budget estimate", async () => {
  const logs = makeRuns({ run: [chainGraph(), recordedStep()[1]] });
  const report = async (...args) =>
    (await tensorloupe("memory", logs, "--json", ...args)).json().runs[0];
  expect(Object.keys(await report("--static"))).toEqual(["name", "static", "estimate"]);
  expect((await report("--batch", "10")).static[CPU].peak_bytes).toBe(120_000);
  const { stdout } = await tensorloupe("memory", logs, "--budget", "1MiB");
  expect(stdout).toContain("The largest batch that fits in 1.0 MB is 87,");
});

test("variables stand beside the peak, and a budget below them fits nothing", async () => {
  const logs = makeRuns({ run: trainingGraph() });
  const { stdout } = await tensorloupe("memory", logs, "--budget", "10MB");
  expect(stdout).toMatch(/peak +variables +total .*\n +CPU:0 +8\.0 MB +12 MB +16 MB/);
  expect(stdout).toContain("Not even a batch of 1 fits in 10 MB");
});

test("a size beyond 2^53 keeps its digits", async () => {
  const op = { name: "a", start: 0, duration: 1, outputs: [2n ** 53n + 1n] };
  const result = await tensorloupe("memory", makeRuns({ run: [traceEvent("t", [op])] }), "--json");
  expect(result.json().runs[0].traces.t[CPU].peak_bytes).toBe("9007199254740993");
});

test("a damaged graph is reported, and costs no other run", async () => {
  const logs = makeRuns({ bad: [record(field.bytes(4, "\x0a\x7f"))], good: [chainGraph(1)] });
  const { status, stderr, json } = await tensorloupe("memory", logs, "--json");
  expect([status, json().runs.map(({ name }) => name)]).toEqual([0, ["good"]]);
  expect(stderr).toContain("bad/events.out");
});

test.each([
  ["--batch", "0"],
  ["--budget", "lots"],
])("%s %s is a wrong call", async (...args) => {
  const { status, stderr } = await tensorloupe("memory", ".", ...args);
  expect(status).toBe(2);
  expect(stderr).toContain(`${args[0]} must be`);
});

test("where no run has a graph, it says how to log one", async () => {
  const point = [event.scalar("loss", 0, 1)];
  const textFor = async (runs) => (await tensorloupe("memory", makeRuns(runs))).stdout;
  expect(await textFor({ a: point, b: point })).toMatch(
    /b: no graph.*\n\n.*profile_memory.*\n.*trace_export/,
  );
  expect(await textFor({ a: point, b: [chainGraph(2)] })).not.toContain("trace_export");
});
