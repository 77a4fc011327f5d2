// Reading again after files have changed, which is what following a job consists of.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host } from "../../web/engine/host.ts";
import { Pool } from "../../web/engine/pool.ts";
import type { Unit } from "../../web/engine/unit.ts";
import { diskFolder, openDiskFile } from "../../web/node/disk.ts";
import { EVENT_FILE, event, makeRuns } from "../support/records.mjs";

async function follow(folder) {
  const offsets = [];
  const openFile = async (path) => {
    const file = await openDiskFile(path);
    const blocks = (offset) => {
      offsets.push(offset);
      return file.blocks(offset);
    };
    return { ...file, blocks };
  };
  const pool = new Pool(1, () =>
    Host.start(new WebAssembly.Module(readFileSync("build/wasm/core.wasm")), openFile),
  );
  const discover = async () => pool.discover(await diskFolder(pool, folder));
  let unit: Unit;
  await pool.run(await discover(), async (_, open) => {
    unit = await open();
  });
  return {
    unit,
    offsets,
    count: async () => (await unit.ask("run.totals", {}))[0].totals.count,
    codes: async () => (await unit.ask("unit.problems", {})).map(({ code }) => code),
    async extend() {
      const [{ plan, files }] = await discover();
      return unit.extend(
        plan,
        files.map((file) => file.locator),
        [...files.keys()],
      );
    },
  };
}

const points = (first, last, value = 1) =>
  Buffer.concat(event.scalars("loss", first, last, () => value));

test("a half-written record is retried, and only the bytes from it on are read", async () => {
  const folder = makeRuns({ run: points(0, 99) });
  const file = join(folder, "run", EVENT_FILE);
  const soundBytes = readFileSync(file).length;
  appendFileSync(file, points(100, 101).subarray(0, 20));
  const { unit, offsets, count, codes, extend } = await follow(folder);
  await unit.read();
  expect([await count(), await codes()]).toEqual([100, ["truncated"]]);

  appendFileSync(file, points(100, 101).subarray(20));
  expect(await extend()).toBe(true);
  await unit.read();
  expect([await count(), await codes(), offsets]).toEqual([102, [], [0, soundBytes]]);
});

test("a new file joins its run", async () => {
  const folder = makeRuns({ run: points(0, 9) });
  const { unit, count, extend } = await follow(folder);
  await unit.read();
  writeFileSync(join(folder, "run", `${EVENT_FILE}.2`), points(10, 14));
  expect(await extend()).toBe(true);
  await unit.read();
  expect(await count()).toBe(15);
});

test("a longer file with other content is not taken for one that grew", async () => {
  const folder = makeRuns({ run: points(0, 99) });
  const { unit, extend } = await follow(folder);
  await unit.read();
  writeFileSync(
    join(folder, "run", EVENT_FILE),
    Buffer.concat([event.version(), points(0, 49), points(50, 199, 2)]),
  );
  expect(await extend()).toBe(false);
});

test("a cancelled read says where it stopped, and can be taken up again", async () => {
  const { unit, count, codes } = await follow(makeRuns({ run: points(0, 79_999) }));
  const controller = new AbortController();
  await unit.read(() => controller.abort(), controller.signal);
  expect(await codes()).toEqual(["cancelled"]);
  expect(await count()).toBeLessThan(80_000);
  await unit.read();
  expect([await count(), await codes()]).toEqual([80_000, []]);
});
