import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { filesOf, tar, zip } from "../support/archives.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";

const open = usePages();
const runRows = (page) => page.getByRole("grid", { name: "Runs" }).getByRole("row");
const fileOf = (name, bytes) => join(makeFolder({ [name]: bytes }), name);
const run = Buffer.concat([event.version(), ...event.scalars("loss", 1, 20, Math.sqrt)]);

test("a dropped .tar.gz of a dump opens on its verdict", async () => {
  const files = filesOf("tests/fixtures/dumps/gradient", "dump/");
  const page = await open([fileOf("dump.tar.gz", gzipSync(tar(files)))]);
  await expectText(page.getByRole("region", { name: "Verdict" })).toContain(
    "the gradient of Sqrt at gradient.py:15",
  );
});

test("archives that are dropped beside a folder are opened too", async () => {
  const page = await open([
    makeFolder({ [`${EVENT_FILE}.gz`]: gzipSync(run) }, "plain"),
    fileOf("keras.zip", zip(filesOf("tests/fixtures/logs/keras", "top/"))),
  ]);
  await expectText(runRows(page)).toBe("keras | plain");
});

test("a plugin's asset is saved out of a zip", async () => {
  const files = { [EVENT_FILE]: run, "plugins/words/list.tsv": "a\tb\n" };
  const page = await open([fileOf("logs.zip", zip(files))]);
  await expectText(runRows(page)).toBe("logs.zip");
  await openView(page, "Runs");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Save words/list.tsv" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toBe("a\tb\n");
});
