// Writes profiles whose answers can be worked out on paper. Times are microseconds.
import { field } from "./records.mjs";

export const LOADER = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";
export const GEMM = "ampere_sgemm_128x64_tn";

/** An operator on the host's first thread, unless `rest` says otherwise. */
export const span = (name, ts, dur, rest = {}) => ({
  ph: "X",
  cat: "cpu_op",
  name,
  pid: 42,
  tid: 1,
  ts,
  dur,
  ...rest,
});
export const range = (name, ts, dur, rest) =>
  span(name, ts, dur, { cat: "user_annotation", ...rest });
export const step = (number, ts, dur) => range(`ProfilerStep#${number}`, ts, dur);

/** A call of 5 µs at `ts`, and the work that it puts on a stream. */
export function launch(name, ts, start, dur, { cat = "kernel", tid = 7 } = {}) {
  const args = { correlation: ts };
  return [
    span(cat === "kernel" ? "cudaLaunchKernel" : "cudaMemcpyAsync", ts, 5, {
      cat: "cuda_runtime",
      args,
    }),
    span(name, start, dur, { cat, pid: 0, tid, args: { ...args, grid: [512, 1, 1] } }),
  ];
}

export function allocation(ts, address, bytes, total) {
  const args = { Addr: address, Bytes: bytes, "Total Allocated": total, "Total Reserved": 8e9 };
  return {
    ph: "i",
    name: "[memory]",
    pid: 42,
    tid: 1,
    ts,
    args: { ...args, "Device Type": 1, "Device Id": 0 },
  };
}

/**
 * Each step waits `waitUs` for its batch. Then come 100 µs of the host, a copy of 400, a kernel of
 * 3,000, any collective, and 100 of nothing. 1 GB is in use from before, and 3.5 GB at the peak.
 */
export function gpuSteps({ steps = 3, waitUs = 6400, slowStep = -1, collectiveUs = 0 } = {}) {
  const events = [
    { ph: "M", name: "process_name", pid: 42, args: { name: "python" } },
    { ph: "M", name: "process_labels", pid: 0, args: { labels: "GPU 0" } },
    { ph: "M", name: "thread_name", pid: 0, tid: 7, args: { name: "stream 7" } },
  ];
  for (let i = 0, start = 1000; i < steps; i++) {
    const at = start + waitUs + (i === slowStep ? 20_000 : 0);
    const end = at + 3600 + collectiveUs;
    events.push(
      step(i, start, end - start),
      range(LOADER, start, at - start),
      span("aten::to", at, 100),
      ...launch("Memcpy HtoD (Pageable -> Device)", at + 95, at + 100, 400, { cat: "gpu_memcpy" }),
      span("train.py(12): forward", at + 190, 120, { cat: "python_function" }),
      span("aten::linear", at + 200, 100, { args: { "Input Dims": [[64, 512]] } }),
      span("aten::addmm", at + 210, 80),
      allocation(at + 220, 4096, 2e9, 3e9),
      ...launch(GEMM, at + 250, at + 500, 3000),
      span("aten::relu", at + 320, 20),
      allocation(at + 330, 8192, 5e8, 3.5e9),
      allocation(at + 400, 4096, -2e9, 1.5e9),
      allocation(at + 410, 8192, -5e8, 1e9),
      ...(collectiveUs > 0
        ? launch("ncclDevKernel_AllReduce", at + 420, at + 3500, collectiveUs, { tid: 20 })
        : []),
    );
    start = end;
  }
  return events;
}

export const chromeTrace = (traceEvents, top = {}) => JSON.stringify({ ...top, traceEvents });

/** Rank 1 waits 5 ms longer for each batch, and rank 0 that much longer in its collective. */
export const twoRanks = () =>
  Object.fromEntries(
    [0, 1].map((rank) => [
      `rank${rank}.pt.trace.json`,
      chromeTrace(gpuSteps({ waitUs: rank ? 5100 : 100, collectiveUs: rank ? 300 : 5300 }), {
        distributedInfo: { rank, world_size: 2 },
      }),
    ]),
  );

/** `lines` is from a line's name to its events, each `[name, start, length, stats]`. */
export function plane(name, lines) {
  const [names, stats] = [[], []];
  const idIn = (list, text) => list.indexOf(text) + 1 || list.push(text);
  const statOf = ([key, value]) =>
    field.bytes(
      4,
      field.int(1, idIn(stats, key)),
      typeof value === "string" ? field.bytes(5, value) : field.int(4, value),
    );
  const eventOf = ([text, start, length, own = {}]) =>
    field.bytes(
      4,
      field.int(1, idIn(names, text)),
      field.int(2, start * 1e6),
      field.int(3, length * 1e6),
      ...Object.entries(own).map(statOf),
    );
  const stored = Object.entries(lines).map(([line, events], id) =>
    field.bytes(
      3,
      field.int(1, id),
      field.bytes(2, line),
      field.int(3, 1_700_000_000_000_000_000n),
      ...events.map(eventOf),
    ),
  );
  const map = (number, list) =>
    list.map((text, i) =>
      field.bytes(
        number,
        field.int(1, i + 1),
        field.bytes(2, field.int(1, i + 1), field.bytes(2, text)),
      ),
    );
  return field.bytes(1, field.bytes(2, name), ...stored, ...map(4, names), ...map(5, stats));
}

/** A step of 1,000 µs, of which a kernel takes 800 and a copy 100. */
export const GPU_SPACE = Buffer.concat([
  plane("/host:CPU", {
    python: [
      ["train", 0, 1000, { step_num: 3 }],
      ["cuLaunchKernel", 90, 10, { correlation_id: 5 }],
      [
        "MemoryAllocation",
        50,
        0,
        {
          allocator_name: "GPU_0_bfc",
          addr: 64,
          allocation_bytes: 256,
          bytes_allocated: 1256,
          bytes_reserved: 0,
          tf_op: "dense/MatMul",
          shape: "[8,8]",
        },
      ],
    ],
  }),
  plane("/device:GPU:0", {
    "Stream #14(Compute)": [[GEMM, 100, 800, { correlation_id: 5, tf_op: "dense/MatMul:MatMul" }]],
    "Stream #15(MemcpyD2H)": [["MemcpyD2H", 900, 100]],
    "XLA Ops": [["fusion.1", 0, 1000]],
  }),
]);

/** Protocol 4, for plain objects, arrays, texts and whole numbers. */
export function pickled(root) {
  function spell(value) {
    const number = Buffer.alloc(8);
    if (typeof value === "number") {
      number.writeBigInt64LE(BigInt(value));
      return [Buffer.of(0x8a, 8), number];
    }
    if (typeof value === "string")
      return [Buffer.of(0x8c, Buffer.byteLength(value)), Buffer.from(value)];
    const [begin, items, end] = Array.isArray(value)
      ? ["](", value, "e"]
      : ["}(", Object.entries(value).flat(), "u"];
    return [Buffer.from(begin), ...items.flatMap(spell), Buffer.from(end)];
  }
  return Buffer.concat([Buffer.of(0x80, 4), ...spell(root), Buffer.from(".")]);
}

const framesAt = (line, name) => [
  { filename: "??", line: 0, name: "c10::cuda::malloc" },
  {
    filename: "/opt/venv/lib/python3.11/site-packages/torch/nn/functional.py",
    line: 9,
    name: "linear",
  },
  { filename: "/home/user/train.py", line, name },
];
const entry = (action, time_us, addr, size, frames = []) => ({
  action,
  addr,
  size,
  frames,
  time_us,
});

/**
 * Weights of 1 GB and a block of 200 MB are older than the history. That block is freed, 2 GB and
 * 500 MB are allocated, 9 GB are refused, and the 2 GB are freed.
 */
export const SNAPSHOT = {
  segments: [
    {
      device: 0,
      address: 1e12,
      total_size: 4e9,
      blocks: [
        {
          address: 1e12,
          size: 1e9,
          requested_size: 1e9,
          state: "active_allocated",
          frames: framesAt(5, "build"),
        },
        { address: 2e12, size: 25e8, requested_size: 0, state: "inactive", frames: [] },
        {
          address: 3e12,
          size: 5e8,
          requested_size: 5e8,
          state: "active_allocated",
          frames: framesAt(21, "loss"),
        },
      ],
    },
  ],
  device_traces: [
    [
      entry("free_requested", 100, 4e12, 2e8),
      entry("free_completed", 110, 4e12, 2e8),
      entry("alloc", 200, 2e12, 2e9, framesAt(20, "forward")),
      entry("alloc", 300, 3e12, 5e8, framesAt(21, "loss")),
      { action: "oom", size: 9e9, device_free: 1e6, frames: [], time_us: 400 },
      entry("free_requested", 500, 2e12, 2e9),
      entry("free_completed", 510, 2e12, 2e9),
    ],
  ],
};
