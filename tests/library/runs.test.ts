import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../dist/library/node.js";
import { zip } from "../support/archives.mjs";
import {
  EVENT_FILE,
  event,
  field,
  makeFolder,
  makeRuns,
  metadata,
  START_TIME,
  tensor,
} from "../support/records.mjs";

const { open } = library;
const failure = (code) => ({ name: "TensorloupeError", code });
const spellNumber = (value) => (Number.isFinite(value) ? value + 0 : String(value));
const bytesOf = (...records) => Buffer.concat(records.flat());

test("the package exports these names and no others", () => {
  expect(Object.keys(library).sort()).toEqual(["TensorloupeError", "open", "writeCheckpoint"]);
});

test.each(["keras", "tf1", "torch"])("%s gives what TensorBoard's reader gives", async (name) => {
  const logs = await open(`tests/fixtures/logs/${name}`);
  const { runs } = JSON.parse(readFileSync(`tests/fixtures/reference/${name}.json`, "utf8"));
  expect(logs.runs).toHaveLength(runs.length);
  const spell = (value) =>
    value instanceof Uint8Array
      ? Buffer.from(value).toString("base64")
      : spellNumber(Number(value));
  for (const expected of runs) {
    const run = logs.run(expected.name);
    expect([run.startTime, run.sourceWriter]).toEqual([
      expected.start_time,
      expected.source_writer,
    ]);
    expect(run.tags().sort()).toEqual(Object.keys(expected.tags).sort());
    expect((await run.graph())?.nodes).toEqual(expected.graph?.nodes);
    expect((await run.metaGraph()) !== null).toBe(expected.has_meta_graph);
    expect(run.runMetadataTags()).toEqual(Object.keys(expected.run_metadata));
    for (const [tag, { plugin, events }] of Object.entries(expected.tags)) {
      expect(run.summaryMetadata(tag).plugin).toBe(plugin);
      const read = (await run.tensors(tag)).map(({ step, wallTime, tensor }) => ({
        step,
        wall_time: wallTime,
        tensor: { ...tensor, values: Array.from(tensor.values, spell) },
      }));
      expect(read).toMatchObject(events);
    }
  }
});

test("serialised graphs and traces can be read again", async () => {
  const run = (await open("tests/fixtures/logs/tf1")).run();
  const graph = await run.graph();
  const model = (await open(makeFolder({ "graph.pb": graph.bytes }))).model();
  expect((await model.graph()).nodes).toEqual(graph.nodes);
  const { timings, bytes } = await run.runMetadata("step_2");
  const known = timings.filter(({ node }) => graph.nodes.some(({ name }) => name === node));
  expect(known.length).toBeGreaterThan(3);
  expect(known[0].startMicros).toBeGreaterThan(1e15);
  expect(Buffer.from(bytes).includes(known[0].node)).toBe(true);
});

test("ranges count as slices do, across pages and after purging", async () => {
  const points = [event.start(0), event.scalars("x", 0, 5999, (step) => step), event.start(5000)];
  const folder = makeRuns({ run: [points, event.scalar("x", 5000, -1)] });
  const run = (await open(folder)).run();
  const all = [...Array(5000).keys(), -1];
  for (const range of [[], [-2], [10, 13], [-3, -1], [7, 3], [-1e9, 2], [4090, Infinity]]) {
    expect([...(await run.scalars("x", ...range)).values]).toEqual(all.slice(...range));
    const events = await run.tensors("x", ...range);
    expect(events.map(({ tensor }) => tensor.values[0])).toEqual(all.slice(...range));
  }
  expect((await run.scalars("x", -1)).wallTimes[0]).toBe(START_TIME + 5000);
  expect(await (await open(folder, { purgeOrphanedData: false })).run().count("x")).toBe(6001);
});

test("narrow floats are widened, and implied elements are filled in", async () => {
  const [, shape, content] = tensor("uint8", [2], Uint16Array.of(0x3c00, 0xc000));
  const implied = [...tensor("float32", [3], Float32Array.of()).slice(0, 2), field.float(5, 7)];
  const records = [
    event.value("half", 0, [field.bytes(8, field.int(1, 19), shape, content)]),
    event.value("implied", 0, [field.bytes(8, ...implied)]),
  ];
  const run = (await open(makeRuns({ run: records }))).run();
  expect((await run.tensors("half"))[0].tensor).toEqual({
    dtype: "float16",
    shape: [2],
    values: Float32Array.of(1, -2),
    data: Uint16Array.of(0x3c00, 0xc000),
  });
  expect((await run.tensors("implied"))[0].tensor.values).toEqual(Float32Array.of(7, 7, 7));
  await expect(run.scalars("implied")).rejects.toMatchObject(failure("not_scalar"));
});

test("plugins' content and assets, also out of a zip", async () => {
  const note = event.value("n", 0, [
    metadata("notes", "abc"),
    field.bytes(8, ...tensor("string", [], ["hi"])),
  ]);
  const files = {
    [`a/${EVENT_FILE}`]: [note],
    [`b/${EVENT_FILE}`]: [event.scalar("loss", 0, 1)],
    "a/plugins/notes/deep/list.tsv": "words",
  };
  const logs = await open(join(makeFolder({ "logs.zip": zip(files) }), "logs.zip"));
  const text = (content) => new TextEncoder().encode(content);
  expect(logs.activePlugins()).toEqual(["notes", "scalars"]);
  expect(logs.pluginContent("notes")).toEqual(new Map([["a", new Map([["n", text("abc")]])]]));
  expect(logs.run("a").pluginAssets("notes")).toEqual(["deep/list.tsv"]);
  expect(await logs.run("a").readPluginAsset("notes", "deep/list.tsv")).toEqual(text("words"));
  await expect(logs.run("a").readPluginAsset("notes", `../../${EVENT_FILE}`)).rejects.toMatchObject(
    failure("not_found"),
  );
  expect(() => logs.run()).toThrow("Name one run of 'a', 'b'.");
});

test("reloading follows runs that appear, grow, are replaced and go", async () => {
  const folder = makeFolder({});
  await expect(open(folder)).rejects.toMatchObject(failure("nothing_found"));
  const logs = await open(folder, { allowEmpty: true });
  expect(await logs.diagnostics()).toMatchObject([{ code: "nothing_found" }]);
  const fileOf = (name) => join(folder, name, EVENT_FILE);
  for (const name of ["a", "b"]) {
    mkdirSync(join(folder, name));
    writeFileSync(fileOf(name), event.scalar("x", 1, 1));
  }
  await logs.reload();
  const [a, b] = logs.runs;
  const valuesOf = async (run) => [...(await run.scalars("x")).values];

  for (const name of ["a", "b"])
    appendFileSync(fileOf(name), bytesOf(event.scalar("x", 2, 2), Buffer.of(9)));
  await a.reload();
  expect([await valuesOf(a), await valuesOf(b)]).toEqual([[1, 2], [1]]);
  expect(await logs.diagnostics()).toMatchObject([{ code: "truncated", path: `a/${EVENT_FILE}` }]);

  writeFileSync(fileOf("a"), bytesOf(event.scalars("x", 1, 3, () => 5)));
  rmSync(join(folder, "b"), { recursive: true });
  await Promise.all([logs.reload(), logs.reload()]);
  expect([logs.runs.length, logs.run() === a, await valuesOf(a)]).toEqual([1, true, [5, 5, 5]]);
  await expect(b.scalars("x")).rejects.toMatchObject(failure("closed"));

  await logs.close();
  await expect(a.scalars("x")).rejects.toMatchObject(failure("closed"));
  await expect(logs.reload()).rejects.toMatchObject(failure("closed"));
});

test("a missing path and an abort each reject", async () => {
  await expect(open("no/such/folder")).rejects.toMatchObject(failure("unreadable"));
  const signal = AbortSignal.abort(new Error("enough"));
  await expect(open("tests/fixtures/logs", { signal })).rejects.toThrow("enough");
});
