import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { curve } from "../support/hparams.mjs";
import { openView, usePages } from "../support/page.mjs";
import { event, makeRuns } from "../support/records.mjs";

const openPage = usePages();

const sample = () =>
  makeRuns({
    ".": curve("=x", NaN),
    v2: [event.start(0), curve("loss", 3, 2, 1), event.start(2)],
    v10: curve("loss", -1),
    "k/train": curve("loss", 5),
    "k/validation": curve("loss", 6),
  });

async function openMenu(logs, fragment = "") {
  const page = await openPage([logs], { fragment });
  await openView(page, "Hyperparameters");
  await page.getByRole("button", { name: "Export scalars" }).click();
  return page;
}

async function save(page, name) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name, exact: true }).click(),
  ]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

test("the page saves the same bytes as the command line, and fetches Parquet code late", async () => {
  const logs = sample();
  writeFileSync(join(logs, "v10/metrics.csv"), "step,loss,lr\n0,3,1\n1,2,1\n");
  const page = await openMenu(logs);
  const hasParquetCode = () =>
    page.evaluate(() =>
      performance.getEntriesByType("resource").some(({ name }) => name.includes("parquet")),
    );
  for (const [label, format] of [
    ["CSV", "csv"],
    ["Parquet", "parquet"],
  ]) {
    const out = join(logs, `../out.${format}`);
    await tensorloupe("export", logs, "--out", out);
    expect(await save(page, label)).toEqual({
      name: `logs-scalars.${format}`,
      bytes: readFileSync(out),
    });
    expect(await hasParquetCode()).toBe(format === "parquet");
  }
});

test("an export follows the purge setting, and may be limited to the shown runs", async () => {
  const page = await openMenu(sample(), '#purge=false&shown=["only","v2"]');
  await page.getByRole("button", { name: "Shown runs" }).click();
  const lines = String((await save(page, "CSV")).bytes)
    .trim()
    .split("\n")
    .slice(1);
  expect(lines.map((line) => line.replace(/,\d{10}/, ""))).toEqual([
    "v2,loss,0,3,false",
    "v2,loss,1,2,false",
    "v2,loss,2,1,true",
  ]);
});
