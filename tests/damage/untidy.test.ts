// Folders that are untidy and not damaged give what a clean one gives.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { diskFolder } from "../../web/node/disk.ts";
import { filesOf, zip } from "../support/archives.mjs";
import { bundle, DATA, floats } from "../support/bundles.mjs";
import { cappedPool, exportOf, readFiles, renamed } from "../support/damage.mjs";
import { chain, graphDef, graphEvent } from "../support/graphs.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";

const pool = cappedPool();
const read = (files, answerOf) => readFiles(pool, files, answerOf);
const points = (last) => event.scalars("loss", 1, last, Math.sqrt);
const RUN = { [EVENT_FILE]: [event.version(), points(200)] };
const DUMP = filesOf("tests/fixtures/dumps/inf-only");
const SHARDED = filesOf("tests/fixtures/checkpoints/sharded");

const MARKS = {
  "a (1).b": (path) => path.replace(/(\.[^.]*)?$/, " (1)$1"),
  "a(12).b": (path) => path.replace(/(\.[^.]*)?$/, "(12)$1"),
  "a.b (1)": (path) => `${path} (1)`,
};

/** A checkpoint is named after its index, whatever that is called. */
const unnamed = ({ answers, notices }) => ({
  units: Object.values(answers).map(({ name, ...rest }) => rest),
  notices,
});

describe.each(Object.entries(MARKS))("names changed by a download to %s", (_, mark) => {
  test.each([
    ["a run", RUN],
    ["a dump", DUMP],
    ["a checkpoint", SHARDED],
  ])("%s, with all of them changed or any one", async (_, files) => {
    const clean = unnamed(await read(files));
    expect([clean.units.length, clean.notices]).toEqual([1, []]);
    expect(unnamed(await read(renamed(files, mark)))).toEqual(clean);
    for (const only of Object.keys(files)) {
      const changed = renamed(files, (path) => (path === only ? mark(path) : path));
      expect(unnamed(await read(changed)), only).toEqual(clean);
    }
  });

  test("an archive", async () => {
    expect(await read({ [mark("logs.zip")]: zip(RUN) })).toEqual(await read(RUN));
  });

  test("a state file, a model and a projector", async () => {
    const files = {
      ...bundle({ a: floats([1]) }),
      checkpoint: 'model_checkpoint_path: "ckpt"',
      "frozen.pb": graphDef(chain(2, (i) => `n${i}`)),
      "projector_config.pbtxt": 'embeddings { tensor_path: "v.tsv" }',
      "v.tsv": "1\t2\n",
    };
    const { answers, notices } = await read(renamed(files, mark), (unit) =>
      unit.ask(`${unit.plan.kind}.summary`, {}),
    );
    expect(notices).toEqual([]);
    expect(Object.values(answers)).toMatchObject([
      { tensors: 1, unreadable: 0, place: { is_latest: true } },
      { bytes: files["frozen.pb"].length },
      { embeddings: [{ vectors: mark("v.tsv") }] },
    ]);
  });

  test("one file on the command line brings the rest of its set", async () => {
    for (const files of [DUMP, SHARDED]) {
      const names = Object.keys(renamed(files, mark)).sort();
      const folder = makeFolder({ ...renamed(files, mark), "notes.txt": "" });
      expect((await diskFolder(pool, join(folder, names[1]))).paths.sort()).toEqual(names);
    }
  });
});

describe("two downloads of one name", () => {
  const again = MARKS["a (1).b"];

  test("of an event file give each point once, from the later", async () => {
    const files = { [EVENT_FILE]: [event.version(), points(150)], ...renamed(RUN, again) };
    expect(await read(files)).toMatchObject({
      answers: (await read(RUN)).answers,
      notices: [`other_copy ${EVENT_FILE}`],
    });
  });

  test("of an event file give the earlier if the later is seen to be shorter", async () => {
    const files = { ...RUN, [again(EVENT_FILE)]: [event.version(), points(3)] };
    expect(await read(files)).toMatchObject({
      answers: (await read(RUN)).answers,
      notices: [`other_copy ${again(EVENT_FILE)}`],
    });
  });

  test("of event files that differ are both read", async () => {
    const other = [event.version(), event.scalar("accuracy", 0, 1)];
    const { answers, notices } = await read({ ...RUN, [again(EVENT_FILE)]: other });
    expect([Object.keys(answers["run ."].tags), notices]).toEqual([["loss", "accuracy"], []]);
  });

  test("of a dump are one dump", async () => {
    const { answers, problems } = await read({ ...DUMP, ...renamed(DUMP, again) });
    expect(answers).toEqual((await read(DUMP)).answers);
    expect(problems.map(({ code }) => code)).toEqual(Array(6).fill("other_copy"));
  });

  test("of checkpoints stay apart, and neither borrows the other's data", async () => {
    const files = { ...bundle({ a: floats([1]) }), ...renamed(bundle({ a: floats([2]) }), again) };
    expect(await read(files)).toMatchObject({
      answers: {
        "checkpoint ckpt": { tensors: { a: { values: [1] } } },
        "checkpoint ckpt (1)": { tensors: { a: { values: [2] } } },
      },
      notices: [],
    });
    const folder = makeFolder(files);
    const listed = async (name) => (await diskFolder(pool, join(folder, name))).paths.sort();
    expect(await listed("ckpt")).toEqual([DATA, "ckpt.index"]);
    expect(await listed("ckpt (1)")).toEqual([again(DATA), "ckpt (1).index"]);
    delete files[DATA];
    expect((await read(files)).notices).toEqual([`missing_file ${DATA}`]);
  });
});

test.each([
  ["macOS's namesakes", { ...RUN, [`._${EVENT_FILE}`]: "junk", [`__MACOSX/${EVENT_FILE}`]: "x" }],
  ["no time or host in the name", { tfevents: RUN[EVENT_FILE] }],
  ["no version record", { [EVENT_FILE]: points(200) }],
  ["an empty file", { ...RUN, [`${EVENT_FILE}.2`]: "" }],
  ["a renamed gzip", { [`${EVENT_FILE} (1).gz`]: gzipSync(Buffer.concat(RUN[EVENT_FILE].flat())) }],
])("a run with %s has the same points", async (_, files) => {
  const tagsOf = async (unit) => (await exportOf(unit)).tags;
  expect(await read(files, tagsOf)).toEqual(await read(RUN, tagsOf));
});

test("a CSV with tfevents in its name is a notice, and its folder a run", async () => {
  const { answers, notices } = await read({ ...RUN, "out/tfevents.csv": "step,value\n1,0.5\n" });
  expect([Object.keys(answers), notices]).toEqual([
    ["run .", "run out"],
    ["not_records out/tfevents.csv"],
  ]);
});

test("of several graphs in one file the last stands", async () => {
  const named = (prefix) => graphEvent(chain(2, (i) => `${prefix}${i}`));
  expect(await read({ [EVENT_FILE]: [named("a"), named("b")] })).toEqual(
    await read({ [EVENT_FILE]: [named("b")] }),
  );
});

test("loose files of every kind in one heap give what their folders give", async () => {
  const apart = await Promise.all([RUN, DUMP, SHARDED].map((files) => read(files)));
  expect(await read({ ...RUN, ...DUMP, ...SHARDED })).toEqual({
    answers: Object.assign({}, ...apart.map(({ answers }) => answers)),
    problems: [],
    notices: [],
  });
});

test("tags that are not ASCII, or not UTF-8, stay apart", async () => {
  const tags = ["損失", Buffer.of(0xff), Buffer.of(0xfe)];
  const { answers, notices } = await read({
    [`é/${EVENT_FILE}`]: tags.map((tag) => event.scalar(tag, 0, 1)),
  });
  expect([Object.keys(answers["run é"].tags), notices]).toEqual([["損失", "\\xff", "\\xfe"], []]);
});

test("what a save that died has left is named", async () => {
  const left = `ckpt-2_temp/part-00000-of-00001.data-00000-of-00001.tempstate1234`;
  const { answers, notices } = await read({ ...SHARDED, [left]: "" });
  expect([Object.keys(answers), notices]).toEqual([["checkpoint ckpt"], [`unfinished ${left}`]]);
});

test("archives that are passed over share one notice", async () => {
  const { answers, problems } = await read({ ...RUN, "a.zip": zip(RUN), "b/data.tar.gz": "" });
  expect(Object.keys(answers)).toEqual(["run ."]);
  expect(problems).toMatchObject([{ code: "not_searched", path: "a.zip", count: 2 }]);
});

test.each([
  ['word,kind\na,x\n"b, c",y\n', ["word", "kind"], ["b, c", "y"]],
  ["Paris, France\nRome, Italy\n", ["label"], ["Rome, Italy"]],
  ["name\nParis, France\nRome, Italy\n", ["name"], ["Rome, Italy"]],
])("the labels %j have the columns %j", async (text, columns, last) => {
  const source = { path: "m.csv", points: 2 };
  const files = {
    "projector_config.pbtxt": 'embeddings { tensor_path: "v.tsv" metadata_path: "m.csv" }',
    "v.tsv": "1\t2\n3\t4\n",
    "m.csv": text,
  };
  const { answers } = await read(files, async (unit) => [
    await unit.ask("projector.labels", source),
    await unit.ask("projector.rows", { source, points: [1] }),
  ]);
  expect(answers["projector ."]).toMatchObject([{ columns, problem: null }, [last]]);
});
