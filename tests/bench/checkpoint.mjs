// Opens, scans and extracts a large checkpoint with the built command line, and times the scan
// beside TensorFlow. Alone: node tests/bench/checkpoint.mjs [--megabytes N] [--rounds N] [--data DIR]
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CACHE, main } from "../../scripts/setup/shell.mjs";
import { pythonWithTensorFlow } from "../../scripts/setup/tensorflow.mjs";
import { generated } from "./inputs.mjs";

const MOST_BYTES = 300e6;
const CLI = join(import.meta.dirname, "../../dist/node/cli.js");
const REPORT_PEAK = `data:text/javascript,${encodeURIComponent(`
  import { writeSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));
`)}`;

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
const size = (bytes) => `${Math.round(bytes / 1e6)} MB`;

function timed(program, args) {
  const start = performance.now();
  const stdio = ["ignore", "pipe", "pipe", "pipe"];
  const done = spawnSync(program, args, { stdio, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.equal(done.status, 0, done.stderr);
  return { ms: performance.now() - start, stdout: done.stdout, peakBytes: done.output[3] * 1024 };
}

const tensorloupe = (...args) => timed(process.execPath, ["--import", REPORT_PEAK, CLI, ...args]);

function assertSameFigures(ours, theirs) {
  const byKey = new Map(ours.map((tensor) => [tensor.key, tensor]));
  assert.ok(Object.keys(theirs).length > 0);
  for (const [key, { min, max, mean }] of Object.entries(theirs)) {
    const tensor = byKey.get(key);
    assert.deepEqual([tensor.min, tensor.max], [min, max], key);
    assert.ok(Math.abs(tensor.mean - mean) < 1e-6, key);
  }
}

function measureRound(prefix, python, scratch) {
  const open = tensorloupe("inspect", prefix);
  const scan = tensorloupe("checkpoint", "verify", prefix, "--json");
  const script = join(import.meta.dirname, "scan_checkpoint.py");
  // TensorFlow times itself, without Python's start and its own import. Ours is the whole process.
  const peer = JSON.parse(timed(python, [script, prefix]).stdout);
  assertSameFigures(JSON.parse(scan.stdout).checkpoints[0].tensors, peer.tensors);
  const out = join(mkdtempSync(join(scratch, "extracted-")), "ckpt");
  try {
    const extract = tensorloupe("checkpoint", "extract", prefix, "--out", out, "--root", "model");
    tensorloupe("checkpoint", "verify", out);
    return { open, scan, extract, peer };
  } finally {
    rmSync(join(out, ".."), { recursive: true });
  }
}

/** Returns rows of `[work, ours, against, ratio, isMet]`: median times, and the highest peaks. */
export function benchCheckpoint({ data, megabytes = 2000, rounds = 3 }) {
  const python = pythonWithTensorFlow();
  const folder = generated(data, python, "make_checkpoint.py", (out) => [out, String(megabytes)]);
  const all = Array.from({ length: rounds }, () =>
    measureRound(join(folder, "ckpt"), python, data),
  );
  const time = (work) => median(all.map((round) => round[work].ms));
  const peak = (work) => Math.max(...all.map((round) => round[work].peakBytes));
  const name = `${megabytes.toLocaleString("en-US")} MB checkpoint`;
  return [
    ...["open", "scan", "extract"].map((work) => [
      `${name}, ${work}`,
      `${size(peak(work))}, in ${seconds(time(work))}`,
      `at most ${size(MOST_BYTES)}`,
      (peak(work) / MOST_BYTES).toFixed(2),
      peak(work) > 0 && peak(work) < MOST_BYTES,
    ]),
    [
      `${name}, scan time`,
      seconds(time("scan")),
      `load_checkpoint and NumPy ${seconds(time("peer"))}, in ${size(peak("peer"))}`,
      `${(time("peer") / time("scan")).toFixed(1)}× as fast`,
      null, // There is no target.
    ],
  ];
}

if (process.argv[1] === import.meta.filename) {
  await main(() => {
    const text = (fallback) => ({ type: "string", default: fallback });
    const options = {
      data: text(join(CACHE, "bench")),
      megabytes: text("2000"),
      rounds: text("3"),
    };
    const { data, megabytes, rounds } = parseArgs({ options }).values;
    const rows = benchCheckpoint({ data, megabytes: Number(megabytes), rounds: Number(rounds) });
    console.log("| Work | Tensorloupe | Against | Ratio | Met |\n| --- | --- | --- | --- | --- |");
    for (const [work, ours, against, ratio, isMet] of rows) {
      const verdict = isMet === null ? "" : isMet ? "yes" : "NO";
      console.log(`| ${[work, ours, against, ratio, verdict].join(" | ")} |`);
    }
    process.exitCode = rows.some((row) => row[4] === false) ? 1 : 0;
  });
}
