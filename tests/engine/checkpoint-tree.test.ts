import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bundle, floats, GRAPH_KEY, graph, VALUE } from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const FIXTURES = "tests/fixtures/checkpoints";
const open = async (path) => (await openFolder(path)).checkpoints[0];

async function lines(unit, { search = "", shows_empty = false, ...request } = {}) {
  const { rows } = await unit.ask("tree.rows", {
    filter: { search, shows_empty },
    end: 500,
    ...request,
  });
  const marks = { slot: " slot", link: " link" };
  return rows
    .slice(1)
    .map(({ depth, name, kind }) => " ".repeat(depth - 1) + name + (marks[kind] ?? ""));
}

const itemOf = (unit, id) => unit.ask("tree.item", { id });

test("slots stand under their variable, and a shared object counts once", async () => {
  const unit = await open(`${FIXTURES}/series/ckpt-9`);
  expect(await lines(unit, { search: "EMBEDDING" })).toEqual([
    "model",
    " encoder",
    "  embedding",
    "   m slot",
    "   v slot",
  ]);
  const model = await itemOf(unit, "model");
  expect(model.row.totals).toEqual({
    tensors: 16,
    unreadable: 0,
    parameters: 101,
    bytes: 1204,
    slot_bytes: 800,
  });
  expect(model.links.map(({ name }) => name)).toEqual(["model/head/owner"]);
  expect((await itemOf(unit, "model/head/tied")).relative.id).toBe(
    `model/encoder/embedding${VALUE}`,
  );
  expect(await itemOf(unit, "optimizer")).toMatchObject({ slot_count: 10, slot_bytes: 800 });
  expect(await itemOf(unit, "model/named/a.Sb..c")).toMatchObject({ path: "model/named/a/b.c" });
  expect(await itemOf(unit, "model/nothing")).toBeNull();
  expect(await unit.ask("tree.keys", { item: model.row.item })).toHaveLength(6);
});

test("the tiles of the picture add up to their parents", async () => {
  const unit = await open(`${FIXTURES}/series/ckpt-9`);
  const tiles = await unit.ask("tree.tiles", { item: 0 });
  expect(tiles[0].bytes).toBe((await unit.ask("checkpoint.summary", {})).bytes);
  for (const parent of new Set(tiles.map((tile) => tile.parent))) {
    const children = tiles.slice(1).filter((tile) => tile.parent === parent);
    expect(children.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(tiles[parent].bytes);
  }
});

test("TF1 names make a tree, in natural order, in which every key can be found", async () => {
  const keys = ["l_10/w", "l_2/w", "l_2/w/Adam", "/odd//name/", "l_2.x"];
  const unit = await open(
    makeFolder(bundle(Object.fromEntries(keys.map((key) => [key, floats([1])])))),
  );
  expect(await lines(unit, { search: "float32" })).toEqual([
    "/odd",
    " /name/",
    "l_2",
    " w",
    "  Adam slot",
    "l_2.x",
    "l_10",
    " w",
  ]);
  for (const key of [...keys, "l_2", "/odd"]) expect((await itemOf(unit, key)).row.id).toBe(key);
});

test("without its data, a checkpoint's keys still give the tree", async () => {
  const unit = await open(
    makeFolder({ "c.index": readFileSync(`${FIXTURES}/series/ckpt-9.index`) }),
  );
  expect(await lines(unit, { search: "embedding" })).toEqual([
    "model",
    " encoder",
    "  embedding",
    "   m slot",
    "   v slot",
  ]);
  expect(await lines(unit, { search: "a/b.c" })).toEqual(["model", " named", "  a/b.c"]);
});

test("an attribute's several keys stand under its object", async () => {
  const unit = await open(`${FIXTURES}/state`);
  expect(await lines(unit, { search: "table-" })).toEqual([
    "table",
    " table-keys",
    " table-values",
  ]);
});

test("objects that lead to no tensor are listed only on request", async () => {
  const nodes = [{ children: { idle: 1, w: 2 } }, { children: { self: 1 } }, { key: `w${VALUE}` }];
  const unit = await open(
    makeFolder(bundle({ [GRAPH_KEY]: graph(nodes), [`w${VALUE}`]: floats([1]) })),
  );
  expect(await lines(unit)).toEqual(["w", GRAPH_KEY]);
  expect(await lines(unit, { shows_empty: true })).toEqual(["idle", " self link", "w", GRAPH_KEY]);
});

test("Keras 3 weights stand in their layers, with the optimizer's state as their slots", async () => {
  const [kernel, momentum] = [
    `optimizer/_trainable_variables/0${VALUE}`,
    `optimizer/_variables/0${VALUE}`,
  ];
  const nodes = [
    { children: { optimizer: 1, layers: 2 } },
    { children: { _trainable_variables: 3, _variables: 4 } },
    { children: { 0: 5 } },
    { children: { 0: 6 } },
    { children: { 0: 7 } },
    { children: { _kernel: 6 } },
    { key: kernel, name: "dense/kernel" },
    { key: momentum, name: "adam/dense_kernel_momentum" },
  ];
  const tensors = {
    [GRAPH_KEY]: graph(nodes),
    [kernel]: floats([1, 2]),
    [momentum]: floats([3, 4]),
  };
  const unit = await open(makeFolder(bundle(tensors)));
  expect(await lines(unit, { search: "float32" })).toEqual([
    "layers",
    " 0",
    "  _kernel",
    "   momentum slot",
  ]);
  // The optimizer's lists, which only repeat those names, start folded.
  expect(await lines(unit)).toEqual(["optimizer", "layers", " 0", "  _kernel", GRAPH_KEY]);
  expect((await itemOf(unit, "layers/0")).row.note).toBe("dense");
  expect((await itemOf(unit, "layers")).row.note).toBe("");
  expect((await itemOf(unit, "layers")).row.totals).toMatchObject({ parameters: 2, slot_bytes: 8 });
  expect(await itemOf(unit, "optimizer")).toMatchObject({ slot_count: 1, slot_bytes: 8 });
  expect((await itemOf(unit, kernel)).key_path).toBe("optimizer/_trainable_variables/0");
});

test("a chain of 100,000 objects that each name the root neither hangs nor overflows", async () => {
  const depth = 100_000;
  const nodes = Array.from({ length: depth }, (_, i) => ({ children: { n: i + 1, root: 0 } }));
  const unit = await open(
    makeFolder(bundle({ [GRAPH_KEY]: graph([...nodes, { key: "w" }]), w: floats([1]) })),
  );
  const { row, ancestors } = await itemOf(unit, "w");
  expect(row.depth).toBe(depth + 1);
  expect((await itemOf(unit, ancestors[0].id)).row.item).toBe(ancestors[0].item);
  const page = await unit.ask("tree.rows", {
    selected: row.item,
    begin: depth,
    end: depth + 50,
  });
  expect(page).toMatchObject({ count: 2 * depth + 3, selected_row: depth + 1 });
  expect((await unit.ask("tree.tiles", { item: 0 })).length).toBeLessThan(5);
});
