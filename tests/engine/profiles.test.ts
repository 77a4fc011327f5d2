import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { allocationReport } from "../../web/engine/allocations.ts";
import { ranksAmong } from "../../web/engine/joining/ranks.ts";
import { judgeProfile, profileReport } from "../../web/engine/profile.ts";
import { filesOf } from "../support/archives.mjs";
import { cappedPool, readFiles } from "../support/damage.mjs";
import {
  allocation,
  chromeTrace,
  GEMM,
  GPU_SPACE,
  gpuSteps,
  LOADER,
  launch,
  pickled,
  plane,
  range,
  SNAPSHOT,
  span,
  step,
  twoRanks,
} from "../support/profiles.mjs";
import { field } from "../support/records.mjs";

const pool = cappedPool();

async function judged(unit) {
  return judgeProfile({ unit, name: unit.name, summary: await unit.ask("profile.summary", {}) });
}
async function reportOf(unit) {
  const profile = await judged(unit);
  return {
    ...(await profileReport(profile)),
    allocations: (await allocationReport(profile)).devices,
  };
}
async function only(files, answerOf: (unit) => unknown = reportOf) {
  const { answers, problems } = await readFiles(pool, files, answerOf);
  expect([problems, Object.keys(answers).length]).toEqual([[], 1]);
  return Object.values(answers)[0];
}
const ofEvents = (events, top = {}) => only({ "a.json": chromeTrace(events, top) });
const repeated = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();

test("each moment of a GPU's step goes to one part", async () => {
  const { verdict, steps, ops } = await ofEvents(gpuSteps());
  expect(verdict.headline).toBe("64% of each step waits for the data loader");
  expect(verdict.advice.join()).toContain("num_workers");
  expect(steps[1].parts_us).toEqual({
    input: 6400,
    compute: 3000,
    communication: 0,
    transfer: 400,
    host: 100,
    idle: 100,
  });
  expect(ops["aten::linear"]).toMatchObject({
    count: 3,
    total_us: 300,
    self_us: 60,
    launched_us: 9000,
  });
});

test("PyTorch's own trace gives what its own table does", async () => {
  const { bottleneck, verdict, steps, ops, allocations } = await only(
    filesOf("tests/fixtures/profiles/torch"),
  );
  expect([bottleneck, verdict.is_clear, steps.length]).toEqual(["input", true, 3]);
  const table = JSON.parse(readFileSync("tests/fixtures/profiles/torch.json", "utf8"));
  for (const name of Object.keys(table))
    for (const key of ["count", "total_us", "self_us"])
      expect(ops[name][key]).toBeCloseTo(table[name][key], 1);
  // The gradient of the weights: 256 × 64 floats.
  expect(allocations[0].alive[0]).toMatchObject({
    label: "AddmmBackward0",
    bytes: expect.closeTo(256 * 65 * 4, -4),
  });
});

test("TensorFlow's own XSpace gets TensorFlow's advice", async () => {
  const { verdict, steps } = await only(filesOf("tests/fixtures/profiles/tensorflow"));
  expect(verdict.headline).toMatch(/% of each step waits for the input pipeline$/);
  expect(verdict.advice.join()).toContain("tf.data.AUTOTUNE");
  expect(steps.map(({ name }) => name)).toEqual(["train 0", "train 1", "train 2"]);
});

test("of a GPU's plane only the streams count, and its allocations have ops", async () => {
  const { verdict, parts_us, allocations } = await only({ "a.xplane.pb": GPU_SPACE });
  expect(verdict.headline).toBe("80% of the step is computation on the GPU");
  expect(parts_us).toMatchObject({ compute: 800, transfer: 100 });
  expect(allocations).toMatchObject([
    { peak_bytes: 1256, earlier_bytes: 1000, alive: [{ label: "dense/MatMul", bytes: 256 }] },
  ]);
});

test("a collective counts only where no kernel hides it", async () => {
  const { verdict, parts_us } = await ofEvents([
    step(0, 0, 1000),
    ...launch(GEMM, 1, 0, 300),
    ...launch("ncclDevKernel_AllReduce", 10, 200, 800, { tid: 20 }),
  ]);
  expect(parts_us).toMatchObject({ compute: 300, communication: 700 });
  expect(verdict.evidence).toContain("Other work hides 13% of the time in collectives.");
});

test("a host that waits for its device is not to blame, and one that launches late is", async () => {
  const waiting = [
    step(0, 0, 1000),
    ...launch(GEMM, 1, 10, 980),
    span("cudaStreamSynchronize", 8, 990, { cat: "cuda_runtime" }),
  ];
  expect((await ofEvents(waiting)).bottleneck).toBe("compute");
  const late = repeated(100, (i) => [
    span("aten::add", 50 * i, 40),
    ...launch("add", 50 * i + 30, 50 * i + 35, 5),
  ]);
  expect((await ofEvents([step(0, 0, 5000), ...late])).verdict.headline).toBe(
    "90% of the step leaves the GPU waiting for the host",
  );
});

test("a slow step is named with its cause, and a warm-up and a stub are set apart", async () => {
  const slow = await ofEvents(gpuSteps({ steps: 9, waitUs: 100, slowStep: 4 }));
  expect(slow.verdict.evidence).toContain(
    "ProfilerStep#4 is slow, at 23.7 ms: it has 20 ms more input time than a usual step.",
  );
  const starts = [0, 9000, 10_000, 11_000, 12_000, 12_010];
  const events = repeated(5, (i) => step(i, starts[i], starts[i + 1] - starts[i]));
  const { steps, verdict } = await ofEvents([
    ...events,
    ...repeated(3, (i) => span("aten::mm", starts[i + 1], 900)),
  ]);
  expect(steps.map(({ standing }) => standing)).toEqual([
    "warm_up",
    "usual",
    "usual",
    "usual",
    "stub",
  ]);
  expect(verdict.headline).toBe("90% of each step is computation on the CPU");
});

test("a gap is put down to what fills it, and not to the short op at its middle", async () => {
  const { gaps } = await ofEvents([
    range("augment", 100, 800),
    span("aten::slice", 495, 10),
    span("train.py(7): augment", 100, 800, { cat: "python_function" }),
    span("PIL/Image.py(9): resize", 110, 700, { cat: "python_function" }),
    ...launch(GEMM, 0, 0, 100),
    ...launch(GEMM, 895, 900, 100),
  ]);
  expect(gaps).toMatchObject([
    { duration_us: 800, inside: "augment", source: "train.py(7): augment" },
  ]);
});

const busy = [step(0, 0, 1000), span("aten::mm", 0, 900)];

test.each([
  ["no ops", [step(0, 0, 10)], {}, /cannot tell: it has no ops/],
  ["launches without kernels", [...busy, launch(GEMM, 5, 0, 0)[0]], {}, /no kernel was recorded/],
  [
    "a GPU's memory without kernels",
    [...busy, allocation(1, 64, 8, 8)],
    {},
    /no kernel was recorded/,
  ],
  [
    "cuDNN without kernels",
    [...busy, span("aten::cudnn_convolution", 900, 9)],
    {},
    /no kernel was recorded/,
  ],
  [
    "a GPU without kernels",
    busy,
    { deviceProperties: [{ name: "A100" }] },
    /no kernel was recorded/,
  ],
  [
    "time in no span",
    [step(0, 0, 1000), span("aten::add", 0, 9)],
    {},
    /nothing was recorded in 99% of the steps' time/,
  ],
  [
    "time between steps",
    [...busy, range(LOADER, 1000, 8000), step(1, 9000, 1000)],
    {},
    /cover only 20%/,
  ],
  ["one late batch", gpuSteps({ waitUs: 100, slowStep: 1 }), {}, /but only 3% of a usual step$/],
  [
    "two equal causes",
    gpuSteps({ waitUs: 2900 }),
    {},
    /^No one cause dominates: 46% .* and 45% waits/,
  ],
])("with %s the verdict is not clear, and says why", async (_, events, top, headline) => {
  expect((await ofEvents(events, top)).verdict).toMatchObject({
    is_clear: false,
    headline: expect.stringMatching(headline),
  });
});

test("the straggler is the rank with the shortest collective, and other jobs stay apart", async () => {
  const [zero, one] = Object.values(twoRanks());
  const { answers } = await readFiles(
    pool,
    { "a/x.json": one, "a/y.json": zero, "b/z.json": zero },
    judged,
  );
  expect(ranksAmong(Object.values(answers)).map(({ message }) => message)).toEqual([
    "The straggler is rank 1: rank 0 waits 5 ms a step longer in collectives. It has 5 ms more input time.",
  ]);
});

test("a rank that only warms up for longer is no straggler", async () => {
  const ofRank = (rank) => {
    const starts = [0, 20_000, 21_000, 22_000, 23_000];
    const events = repeated(4, (i) => {
      const [start, end] = [starts[i], starts[i + 1]];
      const joins = i === 0 && rank === 0 ? 900 : end - 100;
      return [
        step(i, start, end - start),
        span("aten::mm", start, joins - start),
        range("gloo:all_reduce", joins, end - joins, { tid: 2 }),
      ];
    });
    return chromeTrace(events, { distributedInfo: { rank, world_size: 2 } });
  };
  const { answers } = await readFiles(pool, { "0.json": ofRank(0), "1.json": ofRank(1) }, judged);
  expect(ranksAmong(Object.values(answers))).toMatchObject([
    { straggler: undefined, ranks: [0, 1].map(() => ({ step_us: 1000, collective_us: 100 })) },
  ]);
});

test("ranks that are not here are not cleared", async () => {
  const ofRank = (rank) =>
    chromeTrace(gpuSteps({ collectiveUs: 9000 }), { distributedInfo: { rank, world_size: 8 } });
  const { answers } = await readFiles(pool, { "0.json": ofRank(0), "1.json": ofRank(1) }, judged);
  expect(ranksAmong(Object.values(answers))[0]?.message).toMatch(
    /^None of these ranks holds .* Only 2 of 8 ranks are here, and all of them may be waiting/,
  );
});

test("a loader whose four workers stall every fourth step is a clear bottleneck", async () => {
  const events = repeated(8, (i) => {
    const [start, wait] = [1000 * i + 12_000 * Math.ceil(i / 4), i % 4 === 0 ? 12_000 : 0];
    return [
      step(i, start, wait + 1000),
      range(LOADER, start, wait),
      span("aten::mm", start + wait, 1000),
    ];
  });
  expect((await ofEvents(events)).verdict).toMatchObject({
    is_clear: true,
    headline: "75% of the time in 8 steps waits for the data loader",
  });
});

// As PyTorch writes it: the kernels come last.
const BY_THREAD = chromeTrace(gpuSteps({ waitUs: 100 }).sort((a, b) => b.pid - a.pid));

test.each([
  ["among its kernels", "a.json", BY_THREAD.slice(0, -400)],
  ["before its kernels", "a.json", BY_THREAD.slice(0, BY_THREAD.length / 2)],
  ["in its gzip stream", "a.json.gz", gzipSync(BY_THREAD).subarray(0, -40)],
  ["before its events", "a.pt.trace.json", '{"schemaVersion": 1, "deviceProp'],
  ["to nothing", "a.pt.trace.json", ""],
  ["in its GPU's plane", "a.xplane.pb", GPU_SPACE.subarray(0, -9)],
  ["to no plane", "a.xplane.pb", ""],
])(
  "a profile that is cut %s gets no verdict, and its peak is in doubt",
  async (_, name, content) => {
    const { answers, problems } = await readFiles(pool, { [name]: content }, reportOf);
    expect(problems.map(({ code }) => code)).toEqual(["truncated"]);
    const { bottleneck, verdict, allocations } = answers[`profile ${name}`];
    expect([bottleneck, verdict.headline]).toEqual([
      null,
      "The record cannot tell: only a part of its file could be read",
    ]);
    for (const { notes } of allocations) expect(notes[0]).toContain("true peak may be higher");
  },
);

test("a list that is left open is whole, and an XSpace may be gzipped", async () => {
  const open = `${JSON.stringify(gpuSteps()).slice(0, -1)},\n`;
  expect((await only({ "a.json": open })).bottleneck).toBe("input");
  expect((await only({ "a.xplane.pb.gz": gzipSync(GPU_SPACE) })).bottleneck).toBe("compute");
});

test("a lane of many spans is reduced to its pixels", async () => {
  const events = repeated(20_000, (i) => span("a", 2 * i, 1));
  const { blocks } = await only({ "a.json": chromeTrace(events) }, (unit) =>
    unit.ask("profile.lane", { to_us: 40_000, columns: 100, rows: 1 }),
  );
  const counts = blocks.filter((_, i) => i % 7 === 3);
  expect(counts.length).toBeLessThanOrEqual(100);
  expect(counts.reduce((a, b) => a + b)).toBe(20_000);
});

test("what is alive at the peak is grouped by the op that the program called", async () => {
  expect((await ofEvents(gpuSteps())).allocations).toMatchObject([
    {
      device: "cuda:0",
      peak_bytes: 3.5e9,
      earlier_bytes: 1e9,
      alive: [
        { label: "aten::linear", bytes: 2e9, stack: ["train.py(12): forward"] },
        { label: "aten::relu", bytes: 5e8 },
      ],
    },
  ]);
});

test("a snapshot's history is rebuilt backwards from its segments", async () => {
  const [device] = (await only({ "dump.pickle": pickled(SNAPSHOT) })).allocations;
  expect(device).toMatchObject({
    peak_bytes: 3.5e9,
    peak_reserved_bytes: 4e9,
    failed_bytes: 9e9,
    earlier_bytes: 0,
  });
  expect(device.alive.map(({ label, bytes }) => `${bytes} ${label}`)).toEqual([
    "2000000000 /home/user/train.py(20): forward",
    "1000000000 /home/user/train.py(5): build",
    "500000000 /home/user/train.py(21): loss",
  ]);
});

const GOOD = JSON.stringify(span("good", 0, 1));
const spanCount = async (unit) => (await unit.ask("profile.outline", {})).span_count;
const CODE = Buffer.concat([pickled(SNAPSHOT).subarray(0, -1), Buffer.from("0cos\nsystem\n.")]);

test.each([
  ["a cut", "a.json", `{"traceEvents":[${GOOD},${GOOD.slice(0, -1)}`, 1, "truncated"],
  [
    "a cut gzip stream",
    "a.json.gz",
    gzipSync(`{"traceEvents":[${GOOD}]}`).subarray(0, -4),
    1,
    "truncated",
  ],
  ["an impossible time", "a.json", `[{"ph":"X","ts":1e30,"dur":1},${GOOD}]`, 1, "bad_time"],
  ["deep nesting", "a.json", `[${GOOD},{"args":{"a":${"[".repeat(1e5)}}},${GOOD}]`, 2, "bad_event"],
  ["an event of 17 MB", "a.json", `[${GOOD},{"name":"${"x".repeat(17e6)}`, 1, "too_large"],
  [
    "100,001 threads",
    "a.json",
    chromeTrace(repeated(100_050, (tid) => span("a", 0, 1, { tid }))),
    100_001,
    "too_large",
  ],
  [
    "1,025 allocators",
    "a.json",
    chromeTrace(
      repeated(1030, (id) => ({ ph: "i", name: "[memory]", args: { "Device Type": id } })),
    ),
    0,
    "too_large",
  ],
  [
    "a plane that claims 2 GB",
    "a.xplane.pb",
    [plane("p", { t: [["a", 0, 1]] }), Buffer.of(10, 128, 128, 128, 128, 8)],
    1,
    "too_large",
  ],
  ["a cut plane", "a.xplane.pb", GPU_SPACE.subarray(0, -9), 2, "truncated"],
  [
    "the profiler's own error",
    "a.xplane.pb",
    [GPU_SPACE, field.bytes(2, "CUPTI failed")],
    5,
    "profiler_error",
  ],
  ["a pickle that names code", "a.pickle", CODE, 0, "bad_pickle"],
])("%s is reported, and the rest is read", async (_, name, content, spans, code) => {
  const { answers, problems } = await readFiles(pool, { [name]: content }, spanCount);
  expect([answers, [...new Set(problems.map((problem) => problem.code))]]).toEqual([
    { [`profile ${name}`]: spans },
    [code],
  ]);
});
