import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fromFrames } from "../../web/engine/launcher-wire.ts";
import { zip } from "../support/archives.mjs";
import { DATA, plainCheckpoint } from "../support/bundles.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { f32, sharded } from "../support/safetensors.mjs";

const logs = (value = 1) => makeRuns({ run: event.scalar("loss", 0, value) });
const publish = (input, out) => tensorloupe("publish", input, "--out", out);
const tree = (folder) => readdirSync(folder, { recursive: true }).sort();
const listIn = (out) => JSON.parse(readFileSync(join(out, "tensorloupe.json"), "utf8"));
const pathsIn = (out) => listIn(out).files.map(({ path }) => path);

async function expectRefusal(input, out, message) {
  const { status, stderr } = await publish(input, out);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
}

test("it warns of a dump first, and writes a site that keeps GitHub Pages' rules", async () => {
  const out = join(makeFolder({}), "new/site");
  const { status, stdout, stderr } = await publish("public/example", out);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^A dump contains your program's source code and file paths/);
  expect(stdout).toMatch(/^Published 4 runs, 1 dump \(\d+ kB\)/);
  expect(listIn(out)).toMatchObject({
    format: "tensorloupe-published",
    version: 1,
    name: "example",
  });
  expect(tree(out)).toEqual(expect.arrayContaining([".nojekyll", "index.html"]));
  expect(tree(out).filter((path) => !/^[\w./-]+$/.test(path))).toEqual([]);
  expect(readFileSync(join(out, "index.html"), "utf8")).not.toMatch(/(src|href)="\/|offline/);
});

test("only the files of runs are published, and the input's place is not", async () => {
  const input = makeFolder({
    [`run/${EVENT_FILE}`]: [event.version()],
    "run/plugins/notes/a.txt": "An asset",
    "run/token.txt": "Private",
  });
  const out = makeFolder({});
  await publish(input, out);
  expect(pathsIn(out)).toEqual([`run/${EVENT_FILE}`, "run/plugins/notes/a.txt"]);
  expect(JSON.stringify(listIn(out))).not.toContain(dirname(input));
});

test("publish and the launcher share one list, without hidden files or links to elsewhere", async () => {
  const run = [event.version(), event.scalar("loss", 0, 1)];
  const { "ckpt.index": index } = plainCheckpoint("ckpt", { w: [[1], Float32Array.of(1)] });
  const top = makeFolder({
    "private.txt": "private",
    "private/notes.txt": "private",
    [`private/${EVENT_FILE}`]: run,
    [`elsewhere/${EVENT_FILE}`]: run,
    "elsewhere/plugins/p/a.txt": "An asset",
    "elsewhere/notes.txt": "private",
    "elsewhere/tfevents.3": run,
    "logs/.env": "private",
    "logs/ckpt.index": index,
    "logs/v.tsv": "1\t2\n",
    "logs/projector_config.pbtxt": ["v.tsv", "m.tsv", "data/notes.txt", ".env", "../private.txt"]
      .map((path) => `embeddings { tensor_path: "${path}" }`)
      .join("\n"),
    [`logs/run/${EVENT_FILE}`]: run,
    [`logs/run/.${EVENT_FILE}.swp`]: "private",
    "logs/run/plugins/.env": "private",
    "logs/run/plugins/p/.git/config": "private",
    "logs/run/plugins/p/a.txt": "An asset",
  });
  const link = (target, path) => symlinkSync(join(top, target), join(top, "logs", path));
  link("elsewhere", "linked");
  link("elsewhere/tfevents.3", "run/tfevents.3");
  link("private/notes.txt", "run/plugins/p/notes.txt");
  link("logs/run/plugins/p/a.txt", "run/plugins/p/same.txt");
  link("logs/.env", "run/plugins/p/env.txt");
  for (const path of ["run/plugins/q", "data"]) link("private", path);
  const posing = ["run/plugins/p/b.txt", "run/tfevents.2", "saved_model.pb", DATA, "m.tsv"];
  for (const path of posing) link("private.txt", path);
  const [input, out] = [join(top, "logs"), join(top, "site")];

  const dry = await tensorloupe("publish", input, "--dry-run", "--checkpoints", "--out", out);
  expect([dry.status, existsSync(out)]).toEqual([0, false]);
  const printed = [...dry.stdout.matchAll(/^ +\d+ B +(\S+)/gm)].map(([, path]) => path);
  expect(printed.toSorted()).toEqual([
    "ckpt.index",
    `data/${EVENT_FILE}`,
    `linked/${EVENT_FILE}`,
    "linked/plugins/p/a.txt",
    "linked/tfevents.3",
    "projector_config.pbtxt",
    `run/${EVENT_FILE}`,
    "run/plugins/p/a.txt",
    "run/plugins/p/same.txt",
    "run/tfevents.3",
    "v.tsv",
  ]);
  expect(dry.stdout).toContain("8 B  linked/plugins/p/a.txt (linked from outside)");
  expect(dry.stdout).toContain("run/tfevents.3 (linked from outside)");

  const { status, stderr } = await tensorloupe("publish", input, "--out", out, "--checkpoints");
  expect([status, pathsIn(out)]).toEqual([0, printed]);
  expect(stderr).toContain(dry.stdout);
  for (const path of [...posing, "data/notes.txt", `run/plugins/q/${EVENT_FILE}`])
    expect(stderr).toContain(`Left out: ${path} is a link to a file outside the folder.`);
  for (const path of ["run/plugins/.env", ".env", `run/.${EVENT_FILE}.swp`])
    expect(stderr).toContain(`Left out: ${path} is hidden.`);
  expect(stderr).toContain("Left out: run/plugins/p/env.txt is a link to a hidden file.");

  const { news, post } = await startLauncher([input]);
  const { contents } = await news();
  expect(contents.paths.filter((path) => /plugins.*(env|git|notes|b\.txt)/.test(path))).toEqual([]);
  const { value: offered } = await fromFrames([(await post("files", [])).bytes]).next();
  const served = [];
  for (const { path } of offered)
    if ((await post("file", [path])).status === 200) served.push(path);
  expect(served).toEqual(printed);
});

test("a projector brings the files that its config names, however long that is", async () => {
  const steps = Array.from({ length: 100 }, (_, step) => `run/${step}/`);
  const named = steps.flatMap((step) => [`${step}metadata.tsv`, `${step}tensors.tsv`]);
  const others = ["data/table.tsv", "data/scan.png", "notes.txt", "old.tsv", "search.index"];
  const config = steps.map(
    (_, i) => `embeddings { tensor_path: "${i}/tensors.tsv" metadata_path: "${i}/metadata.tsv" }\n`,
  );
  const input = makeFolder({
    ...Object.fromEntries(named.map((path) => [path, "1\t2\n"])),
    ...Object.fromEntries(others.map((path) => [`run/${path}`, "private"])),
    "run/projector_config.pbtxt": `# metadata_path: "old.tsv"\n${config.join("")}`,
  });
  const out = makeFolder({});
  await publish(input, out);
  expect(pathsIn(out).toSorted()).toEqual([...named, "run/projector_config.pbtxt"].sort());
});

test("a projector brings no file that is only named like a checkpoint's", async () => {
  const own = {
    "projector_config.pbtxt": 'embeddings { tensor_name: "w" }',
    ...plainCheckpoint("train/ckpt", { w: [[1, 1], Float32Array.of(1)] }),
  };
  const out = makeFolder({});
  const input = makeFolder({ ...own, "search.index": "private", checkpoint: "private" });
  await tensorloupe("publish", input, "--out", out, "--checkpoints");
  expect(pathsIn(out).toSorted()).toEqual(Object.keys(own).sort());
});

test.each([
  ["model.safetensors.index.json", sharded({ a: f32([1]) }, { b: f32([2]) })],
  ["model", plainCheckpoint("model", { a: Float32Array.of(1) })],
])(
  "the checkpoint %s is published when it is asked for, or is all there is",
  async (name, model) => {
    const input = makeFolder({ ...model, [`run/${EVENT_FILE}`]: [event.version()] });
    const out = makeFolder({});
    expect((await publish(input, out)).stderr).toMatch(
      /Left out: the checkpoint model.* is published only with --checkpoints/,
    );
    expect(pathsIn(out)).toEqual([`run/${EVENT_FILE}`]);
    await tensorloupe("publish", input, "--out", out, "--checkpoints");
    expect(pathsIn(out)).toEqual([`run/${EVENT_FILE}`, ...Object.keys(model)]);
    await publish(join(input, name), out);
    expect(pathsIn(out)).toEqual(Object.keys(model));
  },
);

test("a site that lacks a listed file says so, with status 1", async () => {
  const files = { [EVENT_FILE]: event.version(), "plugins/p/a.txt": Buffer.alloc(99) };
  const alter = (name) => (name.endsWith(".txt") ? { size: 999 } : {});
  const input = join(makeFolder({ "logs.zip": zip(files, { alter }) }), "logs.zip");
  const out = makeFolder({});
  const { status, stderr } = await publish(input, out);
  expect([status, pathsIn(out)]).toEqual([1, [EVENT_FILE]]);
  expect(stderr).toMatch(/a.txt: .*The site is incomplete/s);
});

test("publishing again replaces its own files, removes old data and leaves the rest", async () => {
  const out = makeFolder({ CNAME: "a", ".git/HEAD": "b" });
  await publish(logs(1), out);
  const old = listIn(out).files[0].parts[0].href;
  writeFileSync(join(out, "files/mine.txt"), "c");
  expect((await publish(logs(2), out)).status).toBe(0);
  expect(existsSync(join(out, old))).toBe(false);
  expect(existsSync(join(out, listIn(out).files[0].parts[0].href))).toBe(true);
  const others = ["CNAME", ".git/HEAD", "files/mine.txt"];
  expect(others.map((path) => readFileSync(join(out, path), "utf8"))).toEqual(["a", "b", "c"]);

  writeFileSync(join(out, "index.html"), "Mine now");
  await expectRefusal(logs(3), out, /holds index.html, which .* was changed since/);
  expect(readFileSync(join(out, "index.html"), "utf8")).toBe("Mine now");
});

test("it never writes over other files", async () => {
  for (const [name, message] of [
    ["index.html", /holds index.html/],
    ["notes.txt", /holds notes.txt/],
    ["tensorloupe.json", /is not a site that can be replaced/],
  ]) {
    const out = makeFolder({ [name]: "Mine" });
    await expectRefusal(logs(), out, message);
    expect(tree(out)).toEqual([name]);
  }
  const file = join(makeFolder({ site: "Mine" }), "site");
  await expectRefusal(logs(), file, /is not a folder/);
  expect(statSync(file).size).toBe(4);
});

test("it never writes into its input, by any name", async () => {
  const input = logs();
  const elsewhere = makeRuns({ linked: [] });
  symlinkSync(elsewhere, join(input, "more"));
  const alias = join(makeFolder({}), "alias");
  symlinkSync(input, alias);
  const before = [tree(input), tree(elsewhere)];
  for (const out of [input, join(input, "a/b"), join(alias, "site"), join(elsewhere, "site")])
    await expectRefusal(input, out, /lies in the input/);
  await expectRefusal(input, dirname(input), /holds the input/);

  const out = makeFolder({
    "tensorloupe.json": readFileSync("tests/fixtures/shared/published-1/tensorloupe.json"),
  });
  symlinkSync(join(input, "run"), join(out, "files"));
  await expectRefusal(input, out, /holds files, which is a link/);
  expect([tree(input), tree(elsewhere)]).toEqual(before);
});

test("a wrong call or an input with nothing in it leaves no folder behind", async () => {
  expect((await tensorloupe("publish", logs())).status).toBe(2);
  const out = join(makeFolder({}), "site");
  const { status, stderr } = await publish(makeFolder({ "a.txt": "" }), out);
  expect([status, stderr]).toEqual([1, expect.stringContaining("nothing to open here")]);
  expect(existsSync(out)).toBe(false);
});

test("an interrupted run leaves the earlier site as it was", async () => {
  const out = makeFolder({});
  const input = makeFolder({ [EVENT_FILE]: [event.version()], "plugins/p/trace": "" });
  await publish(logs(1), out);
  const before = tree(out);
  truncateSync(join(input, "plugins/p/trace"), 2 ** 34); // It takes no room, and long to copy.
  const child = spawn(process.execPath, ["dist/node/cli.js", "publish", input, "--out", out]);
  const ended = once(child, "exit");
  const isNewData = (path) => path.endsWith(".bin") && !before.includes(path);
  await expect
    .poll(() => tree(out).some(isNewData))
    .toBe(true)
    .finally(() => child.kill("SIGINT"));
  expect([(await ended)[1], tree(out)]).toEqual(["SIGINT", before]);
});
