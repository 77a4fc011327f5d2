import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeCheckpoint, variable } from "../support/described.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const SERIES = "tests/fixtures/checkpoints/series";
const SLICED = "tests/fixtures/checkpoints/sliced/model.ckpt-1200";
const DATA = ".data-00000-of-00001";

async function run(verb, source, name, ...options) {
  const folder = makeFolder({});
  const out = join(folder, name);
  const result = await tensorloupe("checkpoint", verb, source, "--out", out, ...options);
  return { ...result, out, files: readdirSync(folder).sort() };
}
const extract = (source, ...options) => run("extract", source, "new", ...options);

async function valuesOf(prefix) {
  const [{ tensors }] = (await tensorloupe("export", prefix, "--format", "json")).json()
    .checkpoints;
  delete tensors._CHECKPOINTABLE_OBJECT_GRAPH;
  return Object.fromEntries(
    Object.entries(tensors).map(([key, { values }]) => [key.replace(/\/\.ATTR.*/, ""), values]),
  );
}

function compiled() {
  const w = variable(1, 2);
  const optimizer = { slots: [{ variable: w, name: "m", slot: variable(3, 4) }] };
  return makeCheckpoint({ model: { children: { w, optimizer } }, optimizer, step: variable(5) });
}

describe("extract", () => {
  test("a folder stands for its latest, and a dry run writes nothing", async () => {
    const { stdout, stderr, files } = await extract(SERIES, "--root", "words", "--dry-run");
    expect(stderr).toContain("Took the latest, ckpt-11");
    expect(stdout).toMatch(/^Would write 1 tensor .*\n {2}\/\.ATTRIBUTES\/VARIABLE_VALUE\n$/);
    expect(files).toEqual([]);
  });

  test("an object with another path stays, unless it is dropped everywhere", async () => {
    const source = await compiled();
    const cut = await extract(source, "--drop", "optimizer");
    expect(cut.stderr).toContain("'optimizer' stays, because it is also 'model/optimizer'");
    expect(await valuesOf(cut.out)).toEqual({
      "model/w": [1, 2],
      "model/w/.OPTIMIZER_SLOT/model/optimizer/m": [3, 4],
      step: [5],
    });
    const gone = await extract(source, "--drop-everywhere", "optimizer");
    expect([gone.stderr, gone.files]).toEqual(["", [`new${DATA}`, "new.index"]]);
    expect(await valuesOf(gone.out)).toEqual({ "model/w": [1, 2], step: [5] });
  });

  test.each(["model/optimizer", "optimizer", "model/w/.OPTIMIZER_SLOT/optimizer/m"])(
    "under a new root, %s can be dropped",
    async (path) => {
      const { out } = await extract(await compiled(), "--root", "model/", "--drop", path);
      expect(await valuesOf(out)).toEqual({ w: [1, 2] });
    },
  );

  test("without objects, paths are name scopes and slices get new keys", async () => {
    const before = await valuesOf(SLICED);
    const { out } = await extract(SLICED, "--root", "net", "--drop", "*/Adam", "--drop", "deep");
    expect(await valuesOf(out)).toEqual({
      rows: before["net/rows"],
      columns: before["net/columns"],
    });
    const tensor = await extract(SLICED, "--root", "net/rows");
    expect(Object.keys(await valuesOf(tensor.out))).toEqual(["rows", "rows/Adam"]);
    expect((await extract(SLICED, "--root", "ne")).stderr).toContain("no tensor is named 'ne'");
  });

  test.each([
    [["--root", "model/x"], "there is no object 'model/x'. 'model' has 'w', 'optimizer'."],
    [["--drop", "optimiser"], "The root has 'model', 'optimizer', 'step'."],
    [["--root", "model", "--drop", "model"], "'model' is the root"],
    [["--drop", "model", "--drop", "step"], "no tensor would be left"],
  ])("%j is refused", async (options, message) => {
    const { status, stderr, files } = await extract(await compiled(), ...options);
    expect([status, files]).toEqual([1, []]);
    expect(stderr).toContain(message);
  });

  test.each([[], ["--out", "folder/"], ["--out", "new.index"]].map((options) => [options]))(
    "%j names no prefix",
    async (options) => {
      expect((await tensorloupe("checkpoint", "extract", SLICED, ...options)).status).toBe(2);
    },
  );

  test.each(["new.index", `new${DATA}`, "new.data-00002-of-00004"])("%s stays", async (name) => {
    const folder = makeFolder({ [name]: "mine" });
    const result = await tensorloupe("checkpoint", "extract", SLICED, "--out", `${folder}/new`);
    expect(result.status).toBe(1);
    expect(result.stderr).toContain(`${name}: exists`);
    expect([readdirSync(folder), readFileSync(join(folder, name), "utf8")]).toEqual([
      [name],
      "mine",
    ]);
  });

  test("damage is not copied, and does not matter in what is dropped", async () => {
    const source = await makeCheckpoint({ bad: variable(1), good: variable(2) });
    writeFileSync(source + DATA, "X", { flag: "r+" });
    for (const result of [await extract(source), await run("convert", source, "new.npz")]) {
      expect([result.status, result.files]).toEqual([1, []]);
      expect(result.stderr).toMatch(/'bad\/.*fails its checksum/);
    }
    expect(await valuesOf((await extract(source, "--drop", "bad")).out)).toEqual({ good: [2] });
    rmSync(source + DATA);
    expect(await extract(source)).toMatchObject({ status: 1, files: [] });
  });

  test.each(["SIGINT", "SIGKILL"])("%s leaves nothing like a checkpoint", async (signal) => {
    const value = { dtype: "uint8", shape: [1e8], data: new Uint8Array(1e8) };
    const source = await makeCheckpoint({ large: { value } });
    const folder = makeFolder({});
    const watcher = watch(folder);
    const call = ["checkpoint", "extract", source, "--out", join(folder, "new")];
    const child = spawn(process.execPath, ["dist/node/cli.js", ...call]);
    await once(watcher, "change");
    child.kill(signal);
    watcher.close();
    expect((await once(child, "exit"))[1]).toBe(signal);
    const litter = signal === "SIGKILL" ? [expect.stringMatching(/^\..*\.part$/)] : [];
    expect(readdirSync(folder)).toEqual(litter);
  });
});

describe("convert", () => {
  test("names are distinct, and cannot leave the folder of a zip", async () => {
    const nested = { children: { b: variable(2) } };
    const source = await makeCheckpoint({ a: nested, "a/b": variable(1), "../up": variable(3) });
    const file = readFileSync((await run("convert", source, "new.safetensors")).out);
    const end = 8 + Number(file.readBigUInt64LE());
    const read = Object.entries(JSON.parse(file.toString("utf8", 8, end))).map(([name, tensor]) => [
      name,
      file.readFloatLE(end + tensor.data_offsets[0]),
    ]);
    expect(Object.fromEntries(read)).toEqual({ "_/up": 3, "a/b": 1, "a/b~2": 2 });
  });

  test("a .npy file takes one tensor", async () => {
    const { status, stderr, files } = await run("convert", SLICED, "new.npy");
    expect([status, files]).toEqual([1, []]);
    expect(stderr).toContain("holds one tensor, and here are 5");
  });
});
