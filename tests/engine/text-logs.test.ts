// Text logs through the real engine. wasm/formats/text_log/ tests the spellings one by one.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Catalog } from "../../web/engine/catalog.ts";
import { diskFolder } from "../../web/node/disk.ts";
import { localPool } from "../../web/node/load.ts";
import { tar, zip } from "../support/archives.mjs";
import { cappedPool, readFiles } from "../support/damage.mjs";
import { openFolder } from "../support/engine.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";
import { TEXT_LOGS } from "../support/text-logs.mjs";

const pool = cappedPool();

async function lossOf(unit) {
  const metrics = await unit.ask("training.metrics", {});
  const { count, last, last_step } = metrics.find(({ name }) => name.endsWith("loss")) ?? {};
  return [count, last, last_step];
}

test.each(Object.entries(TEXT_LOGS))("%s opens alone, and in archives", async (name, text) => {
  const files = { [`run/${name}`]: Buffer.from(text) };
  const folder = makeFolder({ ...files, "a.zip": zip(files), "a.tgz": gzipSync(tar(files)) });
  for (const path of [`run/${name}`, "a.zip", "a.tgz"]) {
    const { trainings, problems } = await openFolder(join(folder, path));
    expect(await problems()).toEqual([]);
    expect(await Promise.all(trainings.map(({ unit }) => lossOf(unit)))).toEqual([
      [12, 1 / 14, "12"],
    ]);
  }
});

test("a header that begins like a ZLIB stream is text", async () => {
  for (const name of ["x^2", "hC", "8O", "X", "Hi", "(S"]) {
    const { answers } = await readFiles(pool, { "a.csv": `${name},step,loss\n0,1,2\n` }, lossOf);
    expect(answers).toEqual({ "run .": [1, 2, "1"] });
  }
});

test("a resume that appends supersedes the rows from its first step on", async () => {
  const rows = "epoch,loss\n0,9\n1,8\n2,7\n3,6\n4,5\n2,4\n3,3\n";
  const { answers } = await readFiles(pool, { "log.csv": rows }, lossOf);
  expect(answers).toEqual({ "run .": [4, 3, "3"] });
});

test("a dataset beside a log is in no unit", async () => {
  const { units } = await openFolder(
    makeFolder({ "log.csv": "step,loss\n1,2\n", "claims.csv": "id,loss\n1,2\n" }),
  );
  expect(units.flatMap(({ plan }) => plan.files)).toEqual(["log.csv"]);
});

test("a log is followed from nothing, through half a line and a rewrite", async () => {
  const folder = makeFolder({ [EVENT_FILE]: event.version(), "metrics.csv": "" });
  const file = join(folder, "metrics.csv");
  const disk = localPool("build/wasm/core.wasm");
  const catalog = new Catalog(disk);
  async function refresh() {
    const units = await disk.discover(await diskFolder(disk, folder));
    await catalog.update({ units, problems: [] });
    return lossOf(catalog.entries[0].state.unit);
  }
  expect(await refresh()).toEqual([undefined, undefined, undefined]);
  appendFileSync(file, "loss,step\n");
  expect(await refresh()).toEqual([undefined, undefined, undefined]);
  appendFileSync(file, "3,8\n2,9\n1,1");
  expect((await refresh())[0]).toBe(3);
  appendFileSync(file, "0\n");
  expect(await refresh()).toEqual([3, 1, "10"]);
  // As Lightning does when a column appears.
  writeFileSync(file, "acc,loss,step\n,3,8\n,2,9\n,1,10\n0.5,0.25,11\n");
  expect(await refresh()).toEqual([4, 0.25, "11"]);
});
