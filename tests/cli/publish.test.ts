import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";

const logs = (value = 1) => makeRuns({ run: event.scalar("loss", 0, value) });
const publish = (input, out) => tensorloupe("publish", input, "--out", out);
const tree = (folder) => readdirSync(folder, { recursive: true }).sort();
const listIn = (out) => JSON.parse(readFileSync(join(out, "tensorloupe.json"), "utf8"));

async function expectRefusal(input, out, message) {
  const { status, stderr } = await publish(input, out);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
}

test("it warns of a dump first, and writes a site that keeps GitHub Pages' rules", async () => {
  const out = join(makeFolder({}), "new/site");
  const { status, stdout, stderr } = await publish("public/example", out);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^A dump contains your program's source code and file paths/);
  expect(stdout).toMatch(/^Published 4 runs, 1 dump, 3 checkpoints \(\d+ kB\)/);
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
  expect(listIn(out).files.map(({ path }) => path)).toEqual([
    `run/${EVENT_FILE}`,
    "run/plugins/notes/a.txt",
  ]);
  expect(JSON.stringify(listIn(out))).not.toContain(dirname(input));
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
