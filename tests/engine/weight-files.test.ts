// PyTorch's, NumPy's and Keras's files, against what those programs read back from them.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scanCheckpoint } from "../../web/engine/checkpoint-health.ts";
import { filesOf, tar, zip } from "../support/archives.mjs";
import { bundle, flipped, floats } from "../support/bundles.mjs";
import { cappedPool, exportOf, readFiles } from "../support/damage.mjs";
import { membersOf } from "../support/weight-files.mjs";

const pool = cappedPool();
const FILES = {
  ...filesOf("tests/fixtures/weights/torch"),
  ...filesOf("tests/fixtures/weights/keras"),
};
const expectedOf = (writer) =>
  JSON.parse(readFileSync(`tests/fixtures/weights/${writer}.json`, "utf8"));
const EXPECTED = { ...expectedOf("torch"), ...expectedOf("keras") };

/** Each checkpoint's tensors, by name, without their paths. */
async function read(files) {
  const found = {};
  const { problems, notices } = await readFiles(pool, files, async (unit) => {
    const { tensors } = await exportOf(unit);
    for (const tensor of Object.values(tensors)) delete tensor?.path;
    found[unit.plan.name] = tensors;
  });
  return { found, problems, notices };
}

test("each file has the values that its writer reads, and what has none is named", async () => {
  const { found, problems } = await read(FILES);
  expect(found).toEqual(EXPECTED);
  expect(problems.map(({ path, message, count }) => [path, message, count])).toEqual([
    ["objects.npz", expect.stringMatching(/'config' is an array of Python objects/), 1],
    ["other.h5", expect.stringMatching(/'packed' is chunked or compressed/), 1],
    ["special.pt", expect.stringMatching(/'meta' is on the meta device/), 3],
  ]);
});

test.each(["views.pt", "stored.npz", "model.keras"])(
  "%s is the same after it was zipped again in another order",
  async (name) => {
    const members = Object.entries(membersOf(FILES[name])).reverse();
    const { found, notices } = await read({ [name]: zip(Object.fromEntries(members)) });
    expect([found, notices]).toEqual([{ [name]: EXPECTED[name] }, []]);
  },
);

async function answerOf(name, query) {
  const { answers } = await readFiles(pool, { [name]: FILES[name] }, (unit) => unit.ask(query, {}));
  return answers[`checkpoint ${name}`];
}

test("plain values and the globals of a pickle are kept", async () => {
  const { values, globals } = await answerOf("numbered.pt", "checkpoint.extras");
  expect(values.slice(0, 3)).toEqual([
    { key: "epoch", text: "3", number: 3 },
    { key: "best", text: "inf", number: Infinity },
    { key: "args.name", text: "größe", number: null },
  ]);
  const group = "optimizer.param_groups.0";
  expect(values).toContainEqual({ key: `${group}.lr`, text: "0.01", number: 0.01 });
  expect(values).toContainEqual({ key: `${group}.betas`, text: "[0.9, 0.999]", number: null });
  expect(globals.filter(({ is_understood }) => !is_understood)).toEqual([
    { name: "argparse.Namespace", is_understood: false },
  ]);
});

// Both optimizers were given the parameters backwards. Only the first layer's weight has a shape
// of its own.
test.each([
  [
    "named.ckpt",
    {
      "optimizer.state.0.exp_avg": "model.2.weight.exp_avg",
      "optimizer.state.4.step": "model.0.weight.step",
    },
  ],
  [
    "numbered.pt",
    {
      "optimizer.state.0.exp_avg": "optimizer.state.0.exp_avg",
      "optimizer.state.4.step": "model.0.weight.step",
    },
  ],
  ["model.keras", { "layers/dense/vars/1": "dense/bias", "layers/dense_1/vars/0": "head/kernel" }],
  [
    "whole.h5",
    {
      "model_weights/head/net/head/kernel": "head/kernel",
      "optimizer_weights/sgd/net_head_kernel_momentum": "head/kernel/momentum",
    },
  ],
])(
  "the paths of %s name layers, and the parameters that state is sure to be of",
  async (name, paths) => {
    const tensors = await answerOf(name, "checkpoint.tensors");
    expect(Object.fromEntries(tensors.map(({ key, path }) => [key, path]))).toMatchObject(paths);
  },
);

test("content decides the format, and a .pth.tar by itself is no archive", async () => {
  for (const name of ["views.pt", "legacy.pth.tar", "whole.h5", "deflated.npz"]) {
    const { found, notices } = await read({ "best.pth.tar": FILES[name] });
    expect([found, notices]).toEqual([{ "best.pth.tar": EXPECTED[name] }, []]);
  }
  const { found } = await read({ "run.tar": tar({ "a.pt": FILES["views.pt"] }) });
  expect(found).toEqual({ "a.pt": EXPECTED["views.pt"] });
});

test("other files of these endings get one notice a folder, and a .bin none", async () => {
  const { found, problems } = await read({
    "a.pt": FILES["module.pt"],
    "b/one.pt": "text",
    "b/two.pth": "text",
    "c/empty.ckpt": "",
    "d/tokens.bin": Buffer.alloc(100, 7),
    "e/pytorch_model.bin": "version https://git-lfs.github.com/spec/v1\n",
  });
  expect(Object.keys(found)).toEqual(["a.pt"]);
  expect(problems).toMatchObject([
    { path: "b/one.pt", code: "unsupported_format", count: 2 },
    { path: "c/empty.ckpt", message: expect.stringContaining("empty") },
    { path: "e/pytorch_model.bin", code: "not_downloaded" },
  ]);
});

test("a data set beside a model is one notice", async () => {
  const sample = zip({ "image.npy": membersOf(FILES["stored.npz"])["step.npy"] });
  const samples = Array.from({ length: 2000 }, (_, i) => [`data/${i}.npz`, sample]);
  const { found, problems } = await read({
    ...Object.fromEntries(samples),
    "a.pt": FILES["module.pt"],
  });
  expect(Object.keys(found)).toEqual(["a.pt"]);
  expect(problems).toMatchObject([{ code: "not_searched", count: 2000 }]);
});

test.each([
  ["pytorch_model.bin.index.json", { "0.bias": "1.bin", base: "2.bin" }, "module.pt", "views.pt"],
  ["m.weights.json", { "/a": ["1.h5"], "/b": "2.h5" }, "whole.h5", "other.h5"],
])(
  "%s joins its shards, and a missing one costs only its tensors",
  async (index, weight_map, a, b) => {
    const [first, second] = Object.values(weight_map).flat();
    const files = { [index]: JSON.stringify({ weight_map }), [first]: FILES[a] };
    const whole = await read({ ...files, [second]: FILES[b] });
    expect(whole.found).toEqual({ [index]: { ...EXPECTED[a], ...EXPECTED[b] } });
    const part = await read(files);
    expect([part.found, part.notices]).toEqual([
      { [index]: EXPECTED[a] },
      [`missing_file ${second}`],
    ]);
  },
);

test("a scan finds a changed byte by its member's checksum, unless none was written", async () => {
  const members = membersOf(FILES["module.pt"]);
  const changed = (options) => {
    const bytes = zip(members, { method: 0, ...options });
    return flipped(bytes, bytes.indexOf(members["module/data/1"]));
  };
  const scanned = async (bytes) => {
    const { answers } = await readFiles(pool, { "a.pt": bytes }, (unit) => scanCheckpoint(unit));
    const { tensors } = answers["checkpoint a.pt"];
    return [
      tensors.some(({ has_checksum }) => has_checksum),
      tensors.filter(({ status }) => status === "bad_checksum").map(({ key }) => key),
    ];
  };
  expect(await scanned(changed({}))).toEqual([true, ["0.bias"]]);
  expect(await scanned(changed({ crc: 0 }))).toEqual([false, []]);
});

test("a file whose saving broke off keeps the tensors before the cut", async () => {
  const whole = FILES["module.pt"];
  const cut = whole.subarray(0, whole.indexOf(membersOf(whole)["module/data/2"]) + 5);
  const { found, notices } = await read({ "a.pt": cut });
  const lost = { "1.weight": null, "1.bias": null, "2.weight": null };
  expect([found["a.pt"], notices]).toEqual([
    { ...EXPECTED["module.pt"], ...lost },
    ["short_file a.pt"],
  ]);
});

test("a file of a big-endian machine is refused, and not misread", async () => {
  const members = { ...membersOf(FILES["module.pt"]), "module/byteorder": "big" };
  const { found, problems } = await read({ "a.pt": zip(members) });
  expect(found).toEqual({});
  expect(problems).toMatchObject([{ message: expect.stringContaining("big-endian") }]);
});

test("an index in Snappy is read, also without its footer", async () => {
  const tensors = { aaaaaaaaaaaa: floats([1]), bbbbbbbbbbbb: floats([2, 3]) };
  const { found } = await read(bundle(tensors));
  const files = bundle(tensors, { perBlock: 2, isSnappy: true });
  expect(Object.keys(found.ckpt)).toHaveLength(2);
  expect(await read(files)).toMatchObject({ found, notices: [] });
  const cut = await read({ ...files, "ckpt.index": files["ckpt.index"].subarray(0, -9) });
  expect(cut).toMatchObject({ found, notices: ["bad_index ckpt.index"] });
});
