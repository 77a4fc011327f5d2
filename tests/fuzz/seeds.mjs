// Writes the first inputs of each target under a folder: node tests/fuzz/seeds.mjs FOLDER.
// targets.h says what the fields mean. Seeds are small, since a run takes time for their size.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { paxEntry, TAR_END, tar, tarEntry, zip } from "../support/archives.mjs";
import { snappy } from "../support/bundles.mjs";
import { PYTHON_CONFIG, SETTINGS, YAML_CONFIG } from "../support/configs.mjs";
import { hparams } from "../support/hparams.mjs";
import { event, field, metadata, raw, tensor } from "../support/records.mjs";
import { safetensors } from "../support/safetensors.mjs";
import { png, summary, wav } from "../support/summaries.mjs";
import { TEXT_LOGS } from "../support/text-logs.mjs";
import { membersOf } from "../support/weight-files.mjs";
import { graphSeeds, memorySeeds } from "./seeds-of-graphs.mjs";
import { chromeTraceSeeds, snapshotSeeds, xspaceSeeds } from "./seeds-of-profiles.mjs";
import { fieldsOf, fixtures, partAt, payloadsOf, varintsOf, without } from "./wire.mjs";

const part = field.bytes;

function eventSeeds() {
  const byKind = new Map();
  for (const file of fixtures("logs", /tfevents/)) {
    for (const payload of payloadsOf(file).filter(({ length }) => length < 3000)) {
      const kind = `${file.length} ${partAt(payload, 5, 1, 1)}`;
      byKind.set(kind, [...(byKind.get(kind) ?? []), payload].slice(0, 3));
    }
  }
  const curve = event.scalars("loss", 0, 12, (step) => 1 / step);
  const triples = [Array.of([0, 1, 2], [2, 1, 0], [1, 1, 1])];
  const chart = part(2, part(2, part(1, "loss")), part(3, part(1, part(1, "a"), part(2, "b"))));
  const layout = tensor("string", [], [part(2, part(1, "Losses"), chart)]);
  const built = [
    [event.version(), ...curve, event.start(5), ...curve.slice(4, 8)],
    [0, 1, 2].map((step) => summary.histogram("h", step, Array.of([0, 1, 2], [1, 2, step]))),
    [summary.images("i", 0, png(2, 2))],
    [summary.audio("a", 0, wav([1, -2, 300, 4]))],
    [summary.text("t", 0, "# é")],
    [summary.prCurve("p", 0, Array.of([3, 2, 0, 0], [1, 0, 2, 2]))],
    summary.mesh("m", 0, { VERTEX: triples, FACE: triples, COLOR: triples }),
    [hparams.start({ rate: 0.1, sizes: [1, "a"] }), hparams.experiment(["g", "t"])],
    [event.value("layout", 0, [metadata("custom_scalars"), part(8, ...layout)])],
  ];
  const sealed = [...byKind.values(), ...built.map((file) => payloadsOf(Buffer.concat(file)))];
  return [
    ...sealed.map((payloads) => payloads.map((payload) => part(1, payload))),
    built[0].map((record) => part(2, record)),
    [part(2, ...curve)],
  ];
}

function tensorSeeds() {
  const shape = (...sizes) => part(2, ...sizes.map((size) => part(2, field.int(1, size))));
  const content = raw(Float32Array.from({ length: 48 }, (_, i) => 9 / (i - 7)));
  const widths = { 1: 4, 2: 8, 3: 4, 4: 1, 5: 2, 8: 8, 9: 8, 10: 1, 14: 2, 18: 16, 19: 2, 24: 1 };
  const lists = { 3: 7, 9: 10, 10: 11, 19: 13, 22: 16, 23: 17 };
  const protos = [
    ...Object.entries(widths).map(([dtype, width]) => [
      field.int(1, dtype),
      shape(2, 3, 2),
      part(4, content.subarray(0, 12 * width)),
    ]),
    ...Object.entries(lists).map(([id, list]) => [field.int(1, id), shape(3), field.int(list, 1)]),
    [field.int(1, 1), shape(4, 5), part(5, content.subarray(0, 8))],
    tensor("string", [2, 2], ["a", "=é", '"']),
    [field.int(1, 7), shape(2), part(4, "\x01\x02abc")],
  ];
  const slices = ["", "::-1", "..., 1:9:2", "-1, :"];
  return protos.map((proto, i) => [part(1, ...proto), part(2, slices[i % slices.length])]);
}

/** Of the stacks only a few frames are kept, since they are most of a dump's bytes. */
function dumpSeeds() {
  const kinds = ["metadata", "source_files", "stack_frames", "graphs", "execution", "traces"];
  const names = readdirSync("tests/fixtures/dumps").filter((name) => !/\.json|keras/.test(name));
  const folders = [
    ...names.map((name) => `dumps/${name}`),
    "../../public/example-pytorch/lr_0.3/dump",
  ];
  return folders.map((folder) =>
    kinds.flatMap((kind, i) => {
      const payloads = payloadsOf(fixtures(folder, new RegExp(`${kind}$`))[0]);
      return payloads.slice(0, [1, 1, 2, 70, 25, 50][i]).map((payload, position) => {
        const { number, bytes } = fieldsOf(payload).at(-1);
        const isStackKept = i < 3 || position < 2;
        return part(i + 1, part(number, isStackKept ? bytes : without(bytes, 8)));
      });
    }),
  );
}

function checkpointSeeds() {
  const folders = ["checkpoints/sliced", "checkpoints/state", "checkpoints/series", "comparisons"];
  return folders.flatMap((folder) => {
    const [index] = fixtures(folder, /\.index$/);
    const [data] = fixtures(folder, /\.data-/);
    const block = index.subarray(0, varintsOf(index.subarray(-48), 1).values[0] - 5);
    const tensors = [];
    let key = Buffer.of();
    for (
      let rest = block.subarray(0, -4 - 4 * block.readUInt32LE(block.length - 4));
      rest.length;
    ) {
      const { values, after } = varintsOf(rest, 3);
      key = Buffer.concat([key.subarray(0, values[0]), after.subarray(0, values[1])]);
      const entry = after.subarray(values[1], values[1] + values[2]);
      rest = after.subarray(values[1] + values[2]);
      const number = (wanted) => fieldsOf(entry).find((at) => at.number === wanted)?.value ?? 0;
      const stored = data.subarray(number(4), number(4) + number(5));
      const content = key.includes("OBJECT_GRAPH")
        ? part(4, varintsOf(stored, 1).after.subarray(4))
        : part(3, stored);
      tensors.push(part(1, part(1, key), part(2, without(entry, 4, 5, 6)), content));
    }
    const state = part(5, ...fixtures(folder, /checkpoint$/));
    const few = tensors.slice(2).map((one) => [tensors[0], one]);
    return [
      [...tensors, state],
      tensors.slice(0, 4),
      ...few.slice(0, 12),
      [part(2, block), part(4, data)],
      [part(6, snappy(block)), part(4, data)],
      [part(3, index), part(4, data)],
    ];
  });
}

function safetensorsSeeds() {
  const tensors = {
    "layers.0.weight": {
      dtype: "F32",
      shape: [3, 2],
      bytes: raw(Float32Array.of(1, 2, 3, 5, 8, NaN)),
    },
    "layers.0.bias": { dtype: "BF16", shape: [2], bytes: Buffer.of(128, 63, 128, 127) },
    step: { dtype: "I64", shape: [], bytes: Buffer.alloc(8, 1) },
    scale: { dtype: "F8_E8M0", shape: [1, 0], bytes: Buffer.of() },
  };
  const index = part(4, '{"weight_map":{"step":"a.safetensors","x":"b.safetensors","y":"c"}}');
  return ["pt", "tf", "np", "flax"].flatMap((format) => {
    const file = safetensors(tensors, { format });
    const end = 8 + file.readUInt32LE(0);
    const parts = [part(1, file.subarray(8, end)), part(2, file.subarray(end))];
    return [parts, [...parts, index], [part(3, file)]];
  });
}

function weightFileSeeds(pattern) {
  return fixtures("weights", pattern).flatMap((file) => {
    if (!file.subarray(0, 2).equals(Buffer.from("PK"))) return [[part(1, file)]];
    const members = Object.entries(membersOf(file))
      .filter(([name]) => !name.endsWith(".json"))
      .map(([name, content]) => part(2, part(1, name), part(2, content)));
    return [[part(1, file)], members, [...members, part(3, "deflated")]];
  });
}

function projectorSeeds() {
  const config = readFileSync("tests/fixtures/projectors/torch/projector_config.pbtxt", "utf8");
  const plain = `embeddings: [<tensor_path: "tensors" '.t\\163\\x76' tensor_shape: [6, 2]>] # \\u00e9`;
  const head = (name) => String(fixtures("projectors/torch", name)[0]).split("\n").slice(0, 7);
  const [vectors, labels] = [head(/tensors/).slice(1), head(/metadata/)];
  const wide = (lines) => Buffer.from(`\ufeff${lines.join("\r\n")}`, "utf16le");
  const numbers = '1e3\t-.5\n"2" nan\n+inf 3\n0 0\n1 1\n2 5\n';
  return [
    [config.replaceAll(/\d+\/things%2fall\//g, ""), vectors.join("\n"), labels.join("\n")],
    [plain, raw(Float32Array.from({ length: 12 }, (_, i) => i ** 0.5)), 'a\n"b""\n"\n\nc\nd\ne'],
    [plain, numbers, "name\tsize\na\t1\nb\t2.5\na\t-3\nd\tnan\ne\t9\nf\t1e9"],
    [wide([plain]), wide(numbers.split("\n")), wide(labels)],
    [fixtures("projectors/tensorflow", /pbtxt/)[0], numbers, ""],
  ].map((parts) => parts.map((content, i) => part(i + 1, content)));
}

function textLogSeeds() {
  const tables = [
    TEXT_LOGS["metrics.csv"],
    '\ufeffsep=;\r\nepoch;loss;loss;\r\n1;0,5;1.234,5;\r\n;;;\r\n2;5,00E-05;01. Mai;\r\n1.000;1 234;"9%";',
    '# step,loss\n9007199254740993,1e-70\n\0\0\0<<<<<<< a\n1e3,"[1,\n2]"\n2,"a\n3,4\nloss,step\n-inf,2.0',
    "training_iteration\ttimesteps_total\tconfig/a\ttimestamp\n1\t\t2\t1750000000\n2\t8\t2\t1750000009\n",
    Buffer.from("\ufeffstep\tloss\r\n1\t2\r\n", "utf16le"),
  ];
  const lines = [
    TEXT_LOGS["metrics.json"],
    '{"epoch":1,"\\u00e9":{"a":[{}]}}\n{"step":2,"loss":null}',
  ];
  return [tables, lines, [TEXT_LOGS["trainer_state.json"]]].flatMap((files, i) =>
    files.map((content) => [part(i + 1, content)]),
  );
}

function configSeeds() {
  const json = JSON.stringify(SETTINGS, null, 1).replace("0.5", "NaN");
  const table = "|param|value|\n|-|-|\n|lr|2.5e-05|\n|password|a|b|\n|url|ftp://a:b@c|\n|x|None|";
  return [
    [part(1, YAML_CONFIG)],
    [part(1, PYTHON_CONFIG)],
    [part(1, Buffer.from('\ufeffa: |\r\n  b\r\n? [c]\r\n: "\\u00e9" # token: d', "utf16le"))],
    [part(2, json)],
    [part(3, json), part(4, table)],
  ];
}

function archiveSeeds() {
  const files = { "logs/a/events": "abcabcabc".repeat(9), "logs/b": "é" };
  const zips = [
    {},
    { method: 0 },
    { isZip64: true },
    { descriptor: "signed" },
    { descriptor: "bare" },
  ]
    .map((options) => zip(files, options))
    .flatMap((whole) => [whole, whole.subarray(0, -30)]);
  const links = [tarEntry("a", "x"), tarEntry("b", "", { type: "1", link: "a" })];
  const tars = ["pax", "gnu", "ustar"].map((format) => tar(files, format));
  tars.push(Buffer.concat([paxEntry({ size: 1, linkpath: "c" }), ...links, TAR_END]));
  const blocksOf = (whole) =>
    Array.from({ length: whole.length / 512 }, (_, i) => whole.subarray(512 * i, 512 * (i + 1)));
  const streams = [gzipSync(tars[0]), deflateSync(event.version())];
  return [
    ...[...zips, ...streams].map((whole) => [part(1, whole)]),
    ...tars.map((whole) => blocksOf(whole).map((block) => part(block[148] ? 2 : 1, block))),
  ];
}

const SEEDS = {
  archive: archiveSeeds,
  checkpoint: checkpointSeeds,
  chrome_trace: chromeTraceSeeds,
  config: configSeeds,
  cuda_snapshot: snapshotSeeds,
  dump: dumpSeeds,
  events: eventSeeds,
  graph: graphSeeds,
  keras: () => weightFileSeeds(/\.(keras|h5)$/),
  memory: memorySeeds,
  numpy: () => weightFileSeeds(/\.npz$/),
  projector: projectorSeeds,
  pytorch: () => weightFileSeeds(/\.(pt|tar|ckpt)$/),
  safetensors: safetensorsSeeds,
  tensor: tensorSeeds,
  text_log: textLogSeeds,
  xplane: xspaceSeeds,
};

for (const [target, seedsOf] of Object.entries(SEEDS)) {
  const folder = join(process.argv[2], target);
  mkdirSync(folder, { recursive: true });
  for (const [i, fields] of seedsOf().entries()) {
    writeFileSync(join(folder, `seed-${i}`), Buffer.concat(fields));
  }
}
