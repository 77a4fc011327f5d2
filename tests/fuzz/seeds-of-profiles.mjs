// The seeds of the targets "chrome_trace", "xplane" and "cuda_snapshot".
import { chromeTrace, GPU_SPACE, gpuSteps, pickled, SNAPSHOT, span } from "../support/profiles.mjs";
import { field } from "../support/records.mjs";
import { fixtures } from "./wire.mjs";

const part = field.bytes;

export function chromeTraceSeeds() {
  const unusual = [
    { ph: "B", name: 'é"', pid: "a", ts: 1e-3, args: { step_num: "7" } },
    { ph: "E", pid: "a", ts: 12e3 },
    span("gloo:all_reduce", 3, 900, { cat: "user_annotation", tid: 2 }),
    span("MatMul", 5, 500, {
      cat: "",
      args: { long_name: "a:MatMul", "Call stack": "a.py(1): f;b" },
    }),
    span("$a.py:3 f", 0, 40),
    { ph: "i", name: "[memory]", ts: 7, args: { Bytes: 8, "Device Type": 13 } },
    { ph: "i", name: "[OutOfMemory]", ts: 9, args: { Bytes: 99 } },
  ];
  const top = '"distributedInfo":{"rank":1,"world_size":2},"deviceProperties":[{"name":"G"}],';
  const apart = (events) => events.map((event) => part(2, JSON.stringify(event)));
  return [
    [...apart(gpuSteps({ steps: 1 })), part(3, top)],
    apart(gpuSteps({ steps: 4, slowStep: 2, collectiveUs: 300 })),
    apart(unusual),
    [part(1, `\ufeff${JSON.stringify(unusual).slice(0, -1)}`)],
    [part(1, chromeTrace(unusual, { a: [{ b: '\\"]' }] }))],
  ];
}

export const xspaceSeeds = () =>
  [GPU_SPACE, ...fixtures("profiles/tensorflow", /\.xplane\.pb$/)].map((file) => [part(1, file)]);

export function snapshotSeeds() {
  const untimed = SNAPSHOT.device_traces[0].map(({ time_us: _, ...entry }) => entry);
  return [SNAPSHOT, { ...SNAPSHOT, device_traces: [untimed] }, SNAPSHOT.segments].map((value) => [
    part(1, pickled(value)),
  ]);
}
