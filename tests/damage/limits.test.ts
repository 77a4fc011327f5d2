// Each limit of docs/limits.md refuses its own item, in an engine that has 128 MB. A refusal that
// came only after the work would run out of memory, or into the hang guard of vitest.config.ts.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runJob } from "../../web/engine/job.ts";
import { filesOf, TAR_END, tarEntry, zip } from "../support/archives.mjs";
import { bundle, checksum, DATA, floats, GRAPH_KEY, strings, varint } from "../support/bundles.mjs";
import { bytesOf, cappedPool, readFiles } from "../support/damage.mjs";
import { curtTrace, DUMP_PREFIX, makeDump } from "../support/dumps.mjs";
import { EVENT_FILE, event, field, raw, record } from "../support/records.mjs";

const pool = cappedPool();
const GOOD = event.scalar("good", 0, 1);
const RUN = { [`run/${EVENT_FILE}`]: GOOD };
const tagsOf = async (unit) => (await unit.ask("run.summary", {})).tags.map(({ tag }) => tag);

function headerClaiming(bytes) {
  const length = raw(BigUint64Array.of(BigInt(bytes)));
  return Buffer.concat([length, record(length).subarray(-4)]);
}

test.each([
  [2 ** 31, "damaged"],
  [2 ** 32 + 10, "damaged"],
  [2 ** 31 - 2000, "truncated"],
])("a record that claims %d bytes takes no memory", async (bytes, code) => {
  const files = { [EVENT_FILE]: [GOOD, headerClaiming(bytes), GOOD] };
  expect(await readFiles(pool, files, tagsOf)).toMatchObject({
    answers: { "run .": ["good"] },
    problems: [{ code, offset: GOOD.length }],
  });
});

test.each([
  ["2^28 + 1 elements beyond the one that it has", [2 ** 28 + 2]],
  ["2^64 elements", [2 ** 32, 2 ** 32]],
  ["rank 255", Array(255).fill(1)],
])("a tensor that claims %s is refused alone", async (_, shape) => {
  const dimensions = shape.map((size) => field.bytes(2, field.int(1, size)));
  const claim = field.bytes(8, field.int(1, 1), field.bytes(2, ...dimensions), field.float(5, 1));
  const files = { [EVENT_FILE]: [event.value("odd", 0, [claim]), GOOD] };
  const { answers, notices } = await readFiles(pool, files);
  expect(answers["run ."].tags.good.events).toHaveLength(1);
  expect(notices).toEqual([`bad_tensor ${EVENT_FILE}`]);
});

test.each([
  ["2^54 elements", [2 ** 27, 2 ** 27]],
  ["rank 255", Array(255).fill(1)],
])("a checkpoint's tensor that claims %s is refused alone", async (_, shape) => {
  const files = bundle({ good: floats([1]), odd: floats([1], shape) });
  expect(await readFiles(pool, files)).toMatchObject({
    answers: { "checkpoint ckpt": { tensors: { good: { values: [1] }, odd: null } } },
    notices: ["bad_entry ckpt.index"],
  });
});

const summaryOf = (unit) => unit.ask(`${unit.plan.kind}.summary`, {});

test("an index of over 512 MiB is refused alone", async () => {
  const files = {
    ...RUN,
    ...bundle({ good: floats([1]) }),
    "ckpt.index": Buffer.alloc(2 ** 29 + 1),
  };
  const { answers, notices } = await readFiles(pool, files, summaryOf);
  expect([Object.keys(answers), notices]).toEqual([["run run"], ["too_large ckpt.index"]]);
});

test("a tensor of over 65,536 slices is refused alone", async () => {
  const fields = [Buffer.alloc(2 * 65_537, field.bytes(7))];
  const files = bundle({ good: floats([1]), odd: { ...floats([1]), fields } });
  expect(await readFiles(pool, files)).toMatchObject({
    answers: { "checkpoint ckpt": { tensors: { good: { values: [1] }, odd: null } } },
    problems: [{ message: expect.stringContaining("over 65,536 slices") }],
  });
});

test("a string of over 1 GiB is refused alone", async () => {
  const length = 2 ** 30 + 1;
  const head = Buffer.concat([varint(length), checksum(raw(Uint32Array.of(length)))]);
  const odd = { dtype: 7, shape: [], bytes: head, size: head.length + length };
  const files = bundle({ good: floats([1]), odd });
  const data = Buffer.alloc(files[DATA].length + length);
  data.set(files[DATA]);
  const { answers } = await readFiles(pool, { ...files, [DATA]: data }, (unit) =>
    Promise.allSettled(["good", "odd"].map((key) => unit.ask("library.elements", { key }))),
  );
  expect(answers["checkpoint ckpt"]).toMatchObject([
    { status: "fulfilled" },
    { reason: { problem: { code: "too_large" } } },
  ]);
});

test("an object graph of over 5,000,000 objects leaves a tree of keys", async () => {
  const objects = Buffer.alloc(2 * 5_000_001, field.bytes(1));
  const files = bundle({ [GRAPH_KEY]: strings([objects], []), good: floats([1]) });
  expect(await readFiles(pool, files)).toMatchObject({
    answers: { "checkpoint ckpt": { tensors: { good: { values: [1] } } } },
    problems: [{ message: expect.stringContaining("over 5,000,000 objects") }],
  });
});

test("a state file of over 16 MiB costs only the order of the checkpoints", async () => {
  const files = { ...bundle({ good: floats([1]) }), checkpoint: Buffer.alloc(2 ** 24 + 1) };
  expect(await readFiles(pool, files)).toMatchObject({
    answers: { "checkpoint ckpt": { tensors: { good: { values: [1] } } } },
    notices: ["bad_state_file checkpoint"],
  });
});

test("a metadata file of over 256 MiB costs only the labels, and joins the notices", async () => {
  const files = {
    "projector_config.pbtxt": 'embeddings { tensor_path: "v.tsv" metadata_path: "m.tsv" }',
    "v.tsv": "1\t2\n",
    "m.tsv": Buffer.alloc(2 ** 28 + 1),
  };
  const { answers, notices } = await readFiles(pool, files, async (unit) => {
    await unit.ask("projector.labels", { path: "m.tsv", points: 1 }).catch(() => {});
    await unit.ask("projector.labels", { path: "m.tsv", points: 1 }).catch(() => {});
    return (await summaryOf(unit)).embeddings.length;
  });
  expect([answers, notices]).toEqual([{ "projector .": 1 }, ["too_large m.tsv"]]);
});

test("a run keeps 250,000 tags, and goes on with those", async () => {
  const value = field.bytes(1, field.bytes(1, "0000"), field.float(2, 1));
  const events = Array.from({ length: 251 }, (_, i) => {
    const values = Buffer.alloc(1000 * value.length, value);
    for (let j = 0; j < 1000; j++)
      values.write((i * 1000 + j).toString(36).padStart(4, "0"), j * value.length + 4);
    return record(field.bytes(5, values));
  });
  const files = { [EVENT_FILE]: [GOOD, events, event.scalar("good", 1, 2)] };
  const countOf = async (unit) => (await unit.ask("run.totals", {}))[0].totals.count;
  expect(await readFiles(cappedPool(512), files, countOf)).toMatchObject({
    answers: { "run .": 2 },
    problems: [{ code: "too_large", count: 1001 }],
  });
});

test("graphs of a dump that nest 5,000 deep give the innermost 1,000", async () => {
  const files = filesOf(makeDump({ a: "Log" }, [curtTrace("a", true)]));
  const idOf = (i) => (i === 0 ? "g" : `g${i}`);
  const nested = Array.from({ length: 5000 }, (_, i) =>
    record(field.bytes(8, field.bytes(1, idOf(i)), field.bytes(6, i < 4999 ? idOf(i + 1) : ""))),
  );
  const graphs = `${DUMP_PREFIX}.graphs`;
  const { answers, notices } = await readFiles(pool, {
    ...files,
    [graphs]: [nested, files[graphs]],
  });
  expect(notices).toEqual([`too_large ${graphs}`]);
  expect(answers["dump ."].graph_execution_traces[0].graph_ids).toHaveLength(1000);
});

test.each([
  ["nests 100,000 deep", "a{".repeat(100_000), "bad_config"],
  ["has 17 MiB", " ".repeat(17 << 20), "too_large"],
])("a projector's config that %s is refused alone", async (_, text, code) => {
  const files = { ...RUN, "projector_config.pbtxt": text };
  const { answers, notices } = await readFiles(pool, files, summaryOf);
  expect([Object.keys(answers), notices]).toEqual([
    ["run run"],
    [`${code} projector_config.pbtxt`],
  ]);
});

test("an embedding that claims too many numbers is refused", async () => {
  const files = {
    "projector_config.pbtxt": 'embeddings { tensor_path: "v.bytes" }',
    "v.bytes": "\0\0\0\0",
  };
  const source = { name: "v.bytes", shape: [4e6, 2e5] };
  const { problems } = await readFiles(pool, files, (unit) =>
    runJob(unit, "embedding.prepare", { source }),
  );
  expect(problems).toMatchObject([
    { path: "v.bytes", message: expect.stringMatching(/4,000,000|4000000/) },
  ]);
});

test("records that inflate to 4 GiB end at the limit, and keep what came first", async () => {
  const padding = event.value("good", 1, [field.bytes(99, Buffer.alloc(4 << 20))]);
  const bomb = [gzipSync(GOOD), Array(1024).fill(gzipSync(padding))];
  expect(await readFiles(pool, { ...RUN, [`${EVENT_FILE}.gz`]: bomb }, tagsOf)).toMatchObject({
    answers: { "run .": ["good"], "run run": ["good"] },
    notices: [`too_large ${EVENT_FILE}.gz`],
  });
});

test("a zip of 2,000,000 entries is refused, and the archive beside it is read", async () => {
  const bytes = zip(RUN, { isZip64: true });
  const end = bytes.lastIndexOf("PK\x06\x06");
  bytes.writeBigUInt64LE(2_000_000n, end + 32);
  bytes.writeBigUInt64LE(200_000_000n, end + 40);
  const files = { "a.zip": bytes, "b.tar": bytesOf([tarEntry(EVENT_FILE, GOOD), TAR_END]) };
  const { answers, notices } = await readFiles(pool, files, tagsOf);
  expect([answers, notices[0]]).toEqual([{ "run b": ["good"] }, "too_large a.zip"]);
});

test("an entry with a name of 5,000 bytes is refused alone", async () => {
  const files = {
    "a.zip": zip({ [EVENT_FILE]: GOOD, [`${"n".repeat(5000)}/${EVENT_FILE}`]: GOOD }),
  };
  const { answers, problems } = await readFiles(pool, files, tagsOf);
  expect([answers, problems.map(({ path }) => path)]).toEqual([{ "run .": ["good"] }, ["a.zip"]]);
});
