import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Embedding } from "../../web/engine/embedding.ts";
import { plainCheckpoint } from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { makeFolder, raw } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";

const CONFIG = "projector_config.pbtxt";
const block = (vectors, more = "") => `embeddings {\n  tensor_path: "${vectors}"\n  ${more}\n}\n`;

async function openProjector(folder) {
  const loaded = await openFolder(typeof folder === "string" ? folder : makeFolder(folder));
  const unit = loaded.units.find(({ plan }) => plan.kind === "projector");
  const config = await unit.ask("projector.summary", {});
  const embeddingOf = ({ name, vectors, shape } = config.embeddings.at(-1)) => {
    const owner = vectors
      ? unit
      : loaded.checkpoints.find(({ plan }) => plan.files[0] === config.checkpoint);
    return new Embedding(owner, { source: { name: vectors ?? name, shape }, normalises: false });
  };
  return { ...config, unit, embeddingOf, problems: await loaded.problems() };
}

test.each([
  ["torch", 30, ["fruit 0", "fruit", "0.0"]],
  ["tensorflow", 40, ["fruit0"]],
])("what %s wrote gives NumPy's components and neighbours", async (writer, points, firstRow) => {
  const expected = JSON.parse(readFileSync(`tests/fixtures/projectors/${writer}.json`, "utf8"));
  const { unit, embeddings, embeddingOf, problems } = await openProjector(
    `tests/fixtures/projectors/${writer}`,
  );
  const close = (number) => expect.closeTo(number, 5);
  const embedding = embeddingOf();
  expect(await embedding.prepare()).toMatchObject({ points, shares: expected.shares.map(close) });
  const [x, y] = await embedding.places([0, 1]);
  expect([x, y].map(Math.abs)).toEqual(expected.first_place.map(close));
  for (const [metric, nearest] of Object.entries(expected.nearest)) {
    expect(await embedding.nearest(0, metric, 3)).toEqual(
      nearest.map(([point, distance]) => ({ point, distance: close(distance) })),
    );
  }
  const source = { path: embeddings.at(-1).labels, points };
  expect(await unit.ask("projector.rows", { source, points: [0] })).toEqual([firstRow]);
  expect(problems).toEqual([]);
});

const CLEAN = {
  [CONFIG]: block("v.tsv", 'metadata_path: "m.tsv"'),
  "v.tsv": "1\t2.5\n-3\t4e-1\n0\t7\n",
  "m.tsv": "word\tkind\nnaïve\tx\n😀\ty\nc\tx\n",
};
const quoted = (text, name) => (name === CONFIG ? text : text.replace(/[^\t\n]+/g, '"$&"'));

async function everything(files) {
  const { unit, embeddingOf, problems } = await openProjector(files);
  const source = { path: "m.tsv", points: 3 };
  return {
    problems,
    places: await embeddingOf().places([0, 1]),
    labels: await unit.ask("projector.labels", source),
    rows: await unit.ask("projector.rows", { source, points: [0, 1, 2] }),
  };
}

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["blank lines", (text) => `\n${text.replaceAll("\n", "\n \n")}\t\n`],
  [
    "semicolons between labels",
    (text, name) => (name === "m.tsv" ? text.replaceAll("\t", ";") : text),
  ],
  ["no last line end", (text) => text.trimEnd()],
  ["a tab at each line's end", (text) => text.replaceAll("\n", "\t\n")],
  ["quoted cells", quoted],
])("files with %s equal clean ones", async (_, change) => {
  const changed = Object.entries(CLEAN).map(([name, text]) => [name, change(text, name)]);
  const clean = await everything(CLEAN);
  expect(clean.rows).toEqual([
    ["naïve", "x"],
    ["😀", "y"],
    ["c", "x"],
  ]);
  expect(await everything(Object.fromEntries(changed))).toEqual(clean);
});

test.each([
  ["éCOLE", [0]],
  ["  москва ", [1]],
  ["ΟΔΌΣ", [2]],
  ["STRASSE", [3]],
  ["new york", [5, 4]],
  ["ÿ", []],
])("a search for %j ignores case and stray spaces", async (text, best) => {
  const labels = ["École", "Москва", "οδός", "Straße", "New\u00a0York City", " New  York "];
  const { unit } = await openProjector({ ...CLEAN, "m.tsv": `${labels.join("\n")}\n` });
  const source = { path: "m.tsv", points: labels.length };
  expect(await unit.ask("projector.search", { source, column: 0, text })).toMatchObject({ best });
});

test("raw float32 equals the same numbers in text, and needs the right shape", async () => {
  const rawFiles = (shape) => ({
    [CONFIG]: block("v.bytes", `tensor_shape: ${shape}`),
    "v.bytes": raw(Float32Array.of(1, 2.5, -3, 0.4, 0, 7)),
  });
  const { embeddingOf } = await openProjector(rawFiles("[3, 2]"));
  expect(await embeddingOf().places([0, 1])).toEqual((await everything(CLEAN)).places);
  await expect((await openProjector(rawFiles("[4, 2]"))).embeddingOf().prepare()).rejects.toThrow(
    /v\.bytes: .*needs 32 bytes where it has 24/,
  );
});

test.each([
  ["1\t2\n\n3\n", /v\.tsv: line 3 has 1 number, but those before it have 2/],
  ["1,5\t2\n", /line 1 has '1,5', which is not a number/],
  ["", /v\.tsv: the embedding has no points/],
  ["nan\t1\n", /every point/],
])("vectors %j are refused with the reason", async (text, message) => {
  const { embeddingOf } = await openProjector({ ...CLEAN, "v.tsv": text });
  await expect(embeddingOf().prepare()).rejects.toThrow(message);
});

test("a config far longer than its head finds its last files", async () => {
  const steps = Array.from(
    { length: 150 },
    (_, i) => `${String(i).padStart(5, "0")}/tag/tensors.tsv`,
  );
  const { embeddings, problems } = await openProjector({
    [`run/${CONFIG}`]: steps.map((path) => block(path)).join(""),
    ...Object.fromEntries(steps.map((path) => [`run/${path}`, "1\t2\n"])),
  });
  expect(embeddings.map(({ vectors }) => vectors)).toEqual(steps.map((path) => `run/${path}`));
  expect(problems).toEqual([]);
});

test("paths stay inside the opened folder", async () => {
  const root = makeFolder({ "outside.tsv": "1\t2\n", "logs/data/v.tsv": "1\t2\n" });
  const written = [
    "../../outside.tsv",
    `${root}/outside.tsv`,
    "../data/v.tsv",
    "C:\\\\me\\\\data\\\\v.tsv",
  ];
  mkdirSync(`${root}/logs/run`);
  writeFileSync(`${root}/logs/run/${CONFIG}`, written.map((path) => block(path)).join(""));
  const { embeddings, problems } = await openProjector(`${root}/logs`);
  expect(embeddings.map(({ vectors }) => vectors)).toEqual([
    null,
    null,
    "data/v.tsv",
    "data/v.tsv",
  ]);
  expect(problems).toMatchObject([{ code: "missing_file", count: 2 }]);
});

test.each([
  ['model_checkpoint_path: "/gone/logs/model.ckpt-9"', {}, 9],
  ["", { checkpoint: 'model_checkpoint_path: "/gone/model.ckpt-9"' }, 9],
  ["", {}, 10],
])("the checkpoint is found from %j and %j", async (named, more, step) => {
  const saved = (n) =>
    plainCheckpoint(`model.ckpt-${n}`, { words: [[n, 2], new Float32Array(2 * n)] });
  const config = `${named} embeddings { tensor_name: "words:0" }`;
  const { embeddingOf } = await openProjector({
    [CONFIG]: config,
    ...saved(9),
    ...saved(10),
    ...more,
  });
  expect(await embeddingOf().prepare()).toMatchObject({
    key: "words",
    points: step,
    shares: [0, 0],
  });
});

test("the embeddings that Keras 3 lists under one name are its layers, in the latest file", async () => {
  const matrix = (points) =>
    f32(
      Array.from({ length: 2 * points }, (_, i) => i * i),
      [points, 2],
    );
  // A file's content decides its format, so safetensors can stand in for HDF5.
  const saved = (points) =>
    safetensors({
      "layers/embedding/vars/0": matrix(points),
      "layers/embedding_1/vars/0": matrix(points + 1),
    });
  const { embeddings, embeddingOf, problems } = await openProjector({
    [CONFIG]:
      'embeddings { tensor_name: "layer_with_weights-0/embeddings/.ATTRIBUTES/VARIABLE_VALUE" }'.repeat(
        2,
      ),
    "train/keras_embedding.ckpt-9.weights.h5": saved(3),
    "train/keras_embedding.ckpt-10.weights.h5": saved(5),
  });
  expect(problems).toEqual([]);
  const facts = await Promise.all(embeddings.map((embedding) => embeddingOf(embedding).prepare()));
  expect(facts.map(({ points }) => points)).toEqual([5, 6]);
});
