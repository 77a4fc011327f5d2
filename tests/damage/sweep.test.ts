// Cuts and flips bytes, from a seed, in each kind of input. The engine must not trap, hang or pass
// its 128 MB, and where a checksum covers the bytes no answer may change without a notice.
import { deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { allocationReport } from "../../web/engine/allocations.ts";
import { Embedding } from "../../web/engine/embedding.ts";
import { judgeProfile, profileReport } from "../../web/engine/profile.ts";
import { filesOf, tar, zip } from "../support/archives.mjs";
import { bundle, floats } from "../support/bundles.mjs";
import { bytesOf, cappedPool, exportOf, readFiles, seeded } from "../support/damage.mjs";
import { graphDef, node } from "../support/graphs.mjs";
import { chromeTrace, gpuSteps, pickled, SNAPSHOT } from "../support/profiles.mjs";
import { EVENT_FILE, event } from "../support/records.mjs";
import { f32, sharded } from "../support/safetensors.mjs";
import { chainGraph, recordedStep } from "../support/steps.mjs";

import { TEXT_LOGS } from "../support/text-logs.mjs";

const SEED = Number(process.env.SWEEP_SEED ?? 1);
const ROUNDS = Number(process.env.SWEEP_ROUNDS ?? 240);

/** These blame the engine, and not the file. */
const CRASHES = ["worker_died", "interrupted", "out_of_memory", "failed", "bad_request"];

const pool = cappedPool();
const fixture = (name) => filesOf(`tests/fixtures/${name}`);

async function projectionOf(unit) {
  const { vectors, shape, labels } =
    (await unit.ask("projector.summary", {})).embeddings.at(-1) ?? {};
  if (!vectors) return null;
  const embedding = new Embedding(unit, { source: { name: vectors, shape }, normalises: false });
  const { points } = await embedding.prepare();
  return [points, labels && (await unit.ask("projector.labels", { path: labels, points }))];
}

async function profileOf(unit) {
  const profile = { unit, name: "", summary: await unit.ask("profile.summary", {}) };
  const judged = await judgeProfile(profile);
  for (const { lane } of judged.outline.lanes)
    await unit.ask("profile.lane", {
      lane,
      to_us: judged.outline.duration_us,
      columns: 50,
      rows: 9,
    });
  return [await profileReport(judged), await allocationReport(profile)];
}

const ANSWERS = {
  run: exportOf,
  dump: async (unit) => [await exportOf(unit), await unit.ask("dump.why", {})],
  checkpoint: exportOf,
  model: (unit) => unit.ask("graph.scene", {}),
  projector: projectionOf,
  profile: profileOf,
};
const read = (files) => readFiles(pool, files, (unit) => ANSWERS[unit.plan.kind](unit));

const RECORDS = bytesOf([
  event.version(),
  event.scalars("loss", 1, 40, Math.sin),
  chainGraph(),
  recordedStep(),
]);
const RUNS = { [`a/${EVENT_FILE}`]: RECORDS, [`b/${EVENT_FILE}`]: RECORDS };
const FROZEN = graphDef([
  node("x", "Placeholder"),
  node("a/b", "Relu", ["x"]),
  node("a/c", "Add", ["a/b:0", "^x"]),
]);

const SAFETENSORS = sharded({ "a.w": f32([1, 2, 3, 4], [2, 2]) }, { "a.b": f32([5]), c: f32([]) });

const SNAPPY = bundle(
  { aaaaaaaa: floats([1, 2]), b: floats([3]) },
  { perBlock: 2, isSnappy: true },
);
const weights = (writer, name) => ({ [name]: fixture(`weights/${writer}`)[name] });

/** What is left then is a sound file, as it was while the job wrote it. */
function isBetweenRecords(bytes, { at, isCut }) {
  let end = 0;
  while (end < at) end += 16 + bytes.readUInt32LE(end);
  return isCut && end === at;
}

const isEmptied = (_, { at, isCut }) => isCut && at === 0;

const always = () => true;
const never = () => false;

/** With what tells the changes that the format cannot reveal. */
const INPUTS = [
  ["TensorFlow's events", fixture("logs/keras/validation"), isBetweenRecords],
  ["PyTorch's events", fixture("logs/torch/diverged"), isBetweenRecords],
  ["a graph and a traced step", { [EVENT_FILE]: RECORDS }, isBetweenRecords],
  ["gzipped events", { [`${EVENT_FILE}.gz`]: gzipSync(RECORDS) }, isEmptied],
  ["events compressed by ZLIB", { [EVENT_FILE]: deflateSync(RECORDS) }, isEmptied],
  ...Object.entries(TEXT_LOGS).map(([name, text]) => [name, { [name]: Buffer.from(text) }, always]),
  ["a dump", fixture("dumps/inf-only"), isBetweenRecords],
  ["a sharded checkpoint", fixture("checkpoints/sharded"), never],
  ["a sliced checkpoint", fixture("checkpoints/sliced"), never],
  ["an index in Snappy", SNAPPY, never],
  ["sharded safetensors", SAFETENSORS, always],
  ["PyTorch's zip", weights("torch", "views.pt"), never],
  ["PyTorch's older form", weights("torch", "legacy.pth.tar"), always],
  ["a stored .npz", weights("torch", "stored.npz"), never],
  ["a deflated .npz", weights("torch", "deflated.npz"), never],
  ["a .keras file", weights("keras", "model.keras"), never],
  ["an HDF5 file", weights("keras", "whole.h5"), always],
  ["a zip", { "x.zip": zip(RUNS) }, never],
  [
    "a stored Zip64",
    { "x.zip": zip(RUNS, { isZip64: true, descriptor: "signed", method: 0 }) },
    never,
  ],
  ["a tar", { "x.tar": tar(RUNS, "ustar") }, never],
  ["a .tar.gz", { "x.tgz": gzipSync(tar(RUNS)) }, never],
  ["a SavedModel", fixture("graphs/saved"), always],
  ["a GraphDef", { "frozen.pb": FROZEN }, always],
  ["a projector", fixture("projectors/torch"), always],
  ["a trace in JSON", { "a.trace.json": Buffer.from(chromeTrace(gpuSteps())) }, always],
  ["a gzipped trace", { "a.trace.json.gz": gzipSync(chromeTrace(gpuSteps())) }, never],
  ["an XSpace", fixture("profiles/tensorflow"), always],
  ["a memory snapshot", { "snapshot.pickle": pickled(SNAPSHOT) }, always],
];

function spoil(bytes, round, random) {
  // Directories and footers are a small part of their files.
  const at =
    bytes.length - 1 - random(round % 3 === 1 ? Math.min(bytes.length, 300) : bytes.length);
  if (round % 3 === 0) return { at, isCut: true, bytes: bytes.subarray(0, at) };
  const copy = Buffer.from(bytes);
  copy[at] ^= round % 2 ? 1 << random(8) : 1 + random(255);
  return { at, isCut: false, bytes: copy };
}

test.each(INPUTS)("%s", async (_, files, isUnchecked) => {
  const sound = await read(files);
  expect(sound.problems).toEqual([]);
  const expected = JSON.stringify(sound.answers);
  const paths = Object.keys(files)
    .filter((path) => files[path].length > 0)
    .sort();
  const random = seeded(SEED);
  let noticed = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const path = paths[random(paths.length)];
    const change = spoil(files[path], round, random);
    const what = `${path}, ${change.isCut ? "cut" : "changed"} at byte ${change.at}`;
    const { answers, problems } = await read({ ...files, [path]: change.bytes });
    expect(
      problems.filter(({ code }) => CRASHES.includes(code)),
      what,
    ).toEqual([]);
    if (problems.length > 0) noticed++;
    else if (!isUnchecked(files[path], change))
      expect(JSON.stringify(answers), what).toBe(expected);
  }
  expect(noticed).toBeGreaterThan(ROUNDS / 10);
});
