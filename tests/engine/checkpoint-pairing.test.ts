// Tensors are paired, named and found by the path that the tree shows.
import { expect, test } from "vitest";
import { describePrefixes, diffCheckpoints } from "../../web/engine/checkpoint-diff.ts";
import { runJob } from "../../web/engine/job.ts";
import { load, localPool } from "../../web/node/load.ts";
import { bundle, DATA, floats, GRAPH_KEY, graph, VALUE } from "../support/bundles.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";

const pool = localPool("build/wasm/core.wasm");
const open = async (files) => (await load(pool, makeFolder(files))).checkpoints[0];

/** As Keras 3 saves it: the key of a trainable kernel is its place in the optimizer's list. */
function keras(kernels, trainable) {
  const names = Object.keys(kernels);
  const keyOf = (name) =>
    (trainable.includes(name)
      ? `optimizer/_trainable_variables/${trainable.indexOf(name)}`
      : `model/layers/${name}/kernel`) + VALUE;
  const layerOf = (name) => 6 + 2 * names.indexOf(name);
  const nodes = [
    { children: trainable.length > 0 ? { model: 1, optimizer: 2 } : { model: 1 } },
    { children: { layers: 3 } },
    { children: { _trainable_variables: 4, _variables: 5 } },
    { children: Object.fromEntries(names.map((name) => [name, layerOf(name)])) },
    { children: Object.fromEntries(trainable.map((name, i) => [i, layerOf(name) + 1])) },
    {},
    ...names.flatMap((name) => [
      { children: { kernel: layerOf(name) + 1 } },
      { key: keyOf(name), name: `${name}/kernel` },
    ]),
  ];
  const tensors = names.map((name) => [keyOf(name), floats(kernels[name])]);
  return open(bundle({ [GRAPH_KEY]: graph(nodes), ...Object.fromEntries(tensors) }));
}

const KERNELS = { d1: [1, 0], d2: [3, 4] };
const changesOf = async (before, after) =>
  (await diffCheckpoints(before, after)).tensors
    .filter(({ key }) => key !== GRAPH_KEY)
    .map(({ path, status, relative_change }) => [path, status, relative_change]);

test("freezing a layer shifts the keys, and neither the pairs nor the selection", async () => {
  const before = await keras(KERNELS, ["d1", "d2"]);
  const after = await keras({ ...KERNELS, d2: [3, 5] }, ["d2"]);
  expect(await changesOf(before, after)).toEqual([
    ["model/layers/d2/kernel", "changed", 0.2],
    ["model/layers/d1/kernel", "same", 0],
  ]);
  for (const [from, to] of [
    [before, after],
    [after, before],
  ]) {
    const { row } = await from.ask("tree.item", { id: "model/layers/d1/kernel" });
    expect((await to.ask("tree.item", { id: row.id })).path).toBe("model/layers/d1/kernel");
  }
});

test("a copy without the optimizer has the same weights, and files of arrays name them so", async () => {
  const whole = await keras(KERNELS, ["d1", "d2"]);
  const same = Object.keys(KERNELS).map((name) => [`model/layers/${name}/kernel`, "same", 0]);
  expect(await changesOf(whole, await keras(KERNELS, []))).toEqual(same);
  const namesOf = async (request) =>
    (await whole.ask("checkpoint.plan_save", { ...request, format: "safetensors" })).first.map(
      ({ key }) => key,
    );
  expect(await namesOf({})).toEqual(same.map(([path]) => path));
  expect(await namesOf({ keys: [`optimizer/_trainable_variables/1${VALUE}`] })).toEqual([
    "model/layers/d2/kernel",
  ]);
  expect(await namesOf({ cut: { root: "model/layers" } })).toEqual(["d1/kernel", "d2/kernel"]);
});

test.each([
  ["", "module.", 'gained "module.", which comes from DataParallel or DistributedDataParallel.'],
  ["model._orig_mod.", "model.", 'lost "_orig_mod.", which comes from torch.compile.'],
  ["state_dict.net.", "backbone.", 'changed from "state_dict.net." to "backbone.".'],
])(
  "the prefix %j for %j is explained, and pairs layers that look alike",
  async (from, to, words) => {
    const saved = (prefix) =>
      open({
        "m.safetensors": safetensors(
          Object.fromEntries([0, 1, 2].map((i) => [`${prefix}h.${i}.weight`, f32([i, 1])])),
        ),
      });
    const diff = await diffCheckpoints(await saved(from), await saved(to));
    expect(diff.tensors.map(({ status, changed_elements }) => [status, changed_elements])).toEqual(
      Array(3).fill(["renamed", 0]),
    );
    expect(describePrefixes(diff)).toEqual([expect.stringContaining(`3 names ${words}`)]);
  },
);

test("one pass gives a tensor's figures and the verdict of its checksum", async () => {
  const size = 2_500_000;
  const files = bundle({ w: floats(Float32Array.from({ length: size }, (_, i) => 1e6 + i)) });
  let steps = 0;
  const figuresOf = async () =>
    runJob(await open(files), "tensor.figures", { checkpoint_key: "w" }, { onStep: () => steps++ });
  const { statistics, ...verdict } = await figuresOf();
  expect([steps, verdict]).toEqual([
    Math.ceil((4 * size) / 2 ** 22),
    { is_verified: true, damage: null },
  ]);
  expect(statistics.mean).toBe(1e6 + (size - 1) / 2);
  expect(statistics.deviation).toBeCloseTo(Math.sqrt((size ** 2 - 1) / 12), 5);

  files[DATA][100] ^= 1;
  expect(await figuresOf()).toMatchObject({ is_verified: false, damage: { code: "bad_checksum" } });
});
