import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { filesOf, tar, zip } from "../support/archives.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { makeFolder } from "../support/records.mjs";

const fileOf = (name, bytes) => join(makeFolder({ [name]: bytes }), name);

test("runs, dumps and checkpoints export alike from a folder and from its archives", async () => {
  const folder = makeFolder({
    ...filesOf("tests/fixtures/logs/keras", "keras/"),
    ...filesOf("tests/fixtures/dumps/gradient", "dump/"),
    ...filesOf("tests/fixtures/checkpoints/series", "saved/"),
  });
  const expected = await tensorloupe("export", folder);
  const { runs, dumps, checkpoints } = expected.json();
  expect([runs.length, dumps.length, checkpoints.length]).toEqual([2, 1, 3]);
  const files = filesOf(folder, "logs/");
  for (const path of [
    fileOf("logs.zip", zip(files)),
    fileOf("logs.tar.gz", gzipSync(tar(files))),
  ]) {
    const { status, stdout, stderr } = await tensorloupe("export", path);
    expect([status, stderr, stdout === expected.stdout]).toEqual([0, "", true]);
  }
});

test("why reads a zipped dump", async () => {
  const path = fileOf("dump.zip", zip(filesOf("tests/fixtures/dumps/gradient")));
  expect((await tensorloupe("why", path)).stdout).toContain(
    "the gradient of Sqrt at gradient.py:15",
  );
});

test("a zip with a password says so", async () => {
  const path = fileOf("logs.zip", zip(filesOf("tests/fixtures/logs/keras"), { flags: 1 }));
  const { status, stderr } = await tensorloupe("inspect", path);
  expect(status).toBe(1);
  expect(stderr).toMatch(/logs\.zip: entry '.*' is encrypted\. Unpack the archive/);
});

test("the launcher serves the runs, checkpoints and assets of an archive", async () => {
  const files = {
    ...filesOf("tests/fixtures/logs/keras"),
    ...filesOf("tests/fixtures/checkpoints/series", "saved/"),
    "train/plugins/words/list.tsv": "words",
    "private.txt": "not on offer",
  };
  const { get, post, news } = await startLauncher([fileOf("logs.tgz", gzipSync(tar(files)))]);
  const { changed, problems } = await news();
  expect([changed.length, problems]).toEqual([4, []]); // One training, three checkpoints.
  expect((await get("/data/runs")).json()).toEqual(["train", "validation"]);
  expect((await post("file", ["train/plugins/words/list.tsv"])).text).toBe("words");
  expect((await post("file", ["private.txt"])).status).toBe(404);
});
