// Opens, scans and extracts a 2 GB checkpoint with the built command line, beside TensorFlow, and
// scans as much of safetensors beside PyTorch.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pythonWithPyTorch } from "../../scripts/setup/pytorch.mjs";
import { f32, safetensors as safetensorsOf } from "../support/safetensors.mjs";
import { timeCommand, timeProgram } from "./command.mjs";
import { boundRow, duration, median, medians, megabytes, speedRow } from "./figures.mjs";
import { generated } from "./inputs.mjs";
import { inFreshPage, seenBy } from "./page.mjs";

const python = process.env.TENSORFLOW_PYTHON;

const checkpointFolder = (data) =>
  generated(data, python, "make_checkpoint.py", (out) => [out, "2000"]);

function assertSameFigures(ours, theirs) {
  const byKey = new Map(ours.map((tensor) => [tensor.key, tensor]));
  assert.ok(Object.keys(theirs).length > 0);
  for (const [key, { min, max, mean }] of Object.entries(theirs)) {
    const tensor = byKey.get(key);
    assert.deepEqual([tensor.min, tensor.max], [min, max], key);
    assert.ok(Math.abs(tensor.mean - mean) < 1e-6, key);
  }
}

function measureRound(prefix, scratch) {
  const open = timeCommand("inspect", prefix);
  const scan = timeCommand("checkpoint", "verify", prefix, "--json");
  const script = join(import.meta.dirname, "scan_checkpoint.py");
  // TensorFlow times itself, without Python's start and its own import. Ours is the whole process.
  const peer = JSON.parse(timeProgram(python, [script, prefix]).stdout);
  assertSameFigures(JSON.parse(scan.stdout).checkpoints[0].tensors, peer.tensors);
  const out = join(mkdtempSync(join(scratch, "extracted-")), "ckpt");
  try {
    const extract = timeCommand("checkpoint", "extract", prefix, "--out", out, "--root", "model");
    timeCommand("checkpoint", "verify", out);
    return { open, scan, extract, peer };
  } finally {
    rmSync(join(out, ".."), { recursive: true });
  }
}

export function checkpoint({ data, rounds }) {
  const folder = checkpointFolder(data);
  const all = Array.from({ length: Math.min(rounds, 3) }, () =>
    measureRound(join(folder, "ckpt"), data),
  );
  const time = (work) => median(all.map((round) => round[work].ms));
  const peak = (work) => Math.max(...all.map((round) => round[work].peakBytes));
  const peer = "`load_checkpoint` and NumPy";
  return [
    speedRow("Scanning a 2 GB checkpoint", time("scan"), peer, time("peer"), 1),
    ...["open", "scan", "extract"].map((work) =>
      boundRow(`… memory to ${work} it, in ${duration(time(work))}`, peak(work), megabytes, 300e6),
    ),
  ];
}

/** In processor time. Neither side's start counts: Python's with its imports, and ours with a tiny file. */
export function* safetensors({ data, rounds }) {
  const script = join(import.meta.dirname, "scan_safetensors.py");
  const tiny = join(data, "tiny.safetensors");
  writeFileSync(tiny, safetensorsOf({ weight: f32([1]) }));
  for (const [dtype, name] of Object.entries({ F32: "float32", BF16: "bfloat16" })) {
    const folder = generated(data, process.execPath, "make-safetensors.mjs", (out) => [
      out,
      dtype,
      "2000",
    ]);
    const file = join(folder, "model.safetensors");
    const all = Array.from({ length: rounds }, () => {
      const scan = timeCommand("checkpoint", "verify", file, "--json");
      const peer = JSON.parse(timeProgram(pythonWithPyTorch(), [script, file]).stdout);
      assertSameFigures(JSON.parse(scan.stdout).checkpoints[0].tensors, peer.tensors);
      const start = timeCommand("checkpoint", "verify", tiny, "--json");
      return { ...scan, cpuMs: scan.cpuMs - start.cpuMs, peerMs: peer.ms };
    });
    const [ours, peer] = ["cpuMs", "peerMs"].map((time) => median(all.map((round) => round[time])));
    yield speedRow(
      `Scanning 2 GB of safetensors in ${name}`,
      ours,
      "`safetensors` and PyTorch",
      peer,
      1,
    );
    yield boundRow(
      "… memory for it",
      Math.max(...all.map((round) => round.peakBytes)),
      megabytes,
      300e6,
    );
  }
}

export async function statistics({ data, site, rounds }) {
  const folder = checkpointFolder(data);
  const key = "model/embedding/.ATTRIBUTES/VARIABLE_VALUE";
  async function inViewer(page) {
    await page.setInputFiles("input[webkitdirectory]", folder);
    await page.getByText("Zeros", { exact: true }).waitFor();
    const calls = (await seenBy(page)).calls.filter(({ name }) => name === "tensor.figures");
    return { ours: calls.at(-1).asked + calls.at(-1).ms - calls[0].asked };
  }
  const script = join(import.meta.dirname, "tensor_statistics.py");
  const { ours, peer } = await medians(
    Math.min(rounds, 3),
    () => inFreshPage(site, inViewer, `#${new URLSearchParams({ object: key })}`),
    () => ({ peer: Number(timeProgram(python, [script, join(folder, "ckpt"), key]).stdout) }),
  );
  return [speedRow("Statistics of 100M floats, in the page", ours, "NumPy", peer, 1)];
}
