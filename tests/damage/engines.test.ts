// An engine that traps, dies or fills up takes nothing with it but the unit at fault.
import { cpSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { open } from "../../dist/library/node.js";
import { Catalog } from "../../web/engine/catalog.ts";
import { Host } from "../../web/engine/host.ts";
import { Pool } from "../../web/engine/pool.ts";
import { diskFolder, openDiskFile } from "../../web/node/disk.ts";
import { load } from "../../web/node/load.ts";
import { bytesOf, cappedModule, cappedPool, readFiles } from "../support/damage.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { EVENT_FILE, event, field, makeFolder, makeRuns, record } from "../support/records.mjs";

const points = (last) => event.scalars("loss", 1, last, Math.sqrt);
const countOf = async (unit) => (await unit.ask("run.totals", {}))[0].totals.count;

/** `wreck` overwrites the latest engine's memory, which makes the real module trap. */
function watchEngines() {
  const { Instance } = WebAssembly;
  const memories = [];
  // biome-ignore lint/complexity/useArrowFunction: it is called with new.
  const spy = vi.spyOn(WebAssembly, "Instance").mockImplementation(function (...args) {
    const made = new Instance(...args);
    memories.push(Object.values(made.exports).find((each) => each instanceof WebAssembly.Memory));
    return made;
  });
  onTestFinished(() => spy.mockRestore());
  return { memories, wreck: () => new Uint8Array(memories.at(-1).buffer).fill(0xfe) };
}

function fragilePool(openFile) {
  const compiled = cappedModule(64);
  return { ...watchEngines(), pool: new Pool(1, () => Host.start(compiled, openFile)) };
}

test("a trap while reading costs that run, and those before it are read again", async () => {
  let resolve = () => {};
  const othersAreRead = new Promise<void>((done) => {
    resolve = done;
  });
  const { pool, wreck, memories } = fragilePool(async (path) => {
    if (`${path}`.includes("/poison/")) await othersAreRead.then(wreck);
    return openDiskFile(path);
  });
  const run = pool.run.bind(pool);
  pool.run = (units, work) =>
    run(units, (found, open) => work(found, open).then(() => found.plan.name === "z" && resolve()));
  const { runs, problems } = await load(
    pool,
    makeRuns({ poison: points(1), y: points(3), z: points(5) }),
  );
  expect(await Promise.all(runs.map(countOf))).toEqual([3, 5]);
  expect(await problems()).toMatchObject([{ code: "worker_died", path: "poison" }]);
  expect(memories).toHaveLength(2);
});

test("after a trap in a query, lost units say so and no new one answers for them", async () => {
  const { pool, wreck } = fragilePool(openDiskFile);
  const { runs, problems } = await load(pool, makeRuns({ a: points(1), b: points(2) }));
  wreck();
  const outcomes = await Promise.allSettled(runs.map(countOf));
  expect(outcomes.map(({ reason }) => reason.problem.code)).toEqual(["worker_died", "interrupted"]);
  const fresh = await load(pool, makeRuns({ c: points(7), d: points(8) }));
  await expect(countOf(runs[1])).rejects.toThrow("b: its worker stopped");
  expect((await problems()).map(({ path }) => path)).toEqual(["a", "b"]);
  for (const run of runs) await run.close();
  expect(await Promise.all(fresh.runs.map(countOf))).toEqual([7, 8]);
});

test("the library replaces a dead engine, and only the run at fault is lost", async () => {
  const { wreck, memories } = watchEngines();
  const folder = makeRuns({ a: points(1), b: points(2), c: points(3) });
  const logs = await open(folder);
  const [a, b, c] = logs.runs;
  const stepsOf = async (run) => [...(await run.scalars("loss")).steps];
  wreck();
  expect(await Promise.allSettled([a, b].map(stepsOf))).toMatchObject([
    { reason: { name: "TensorloupeError", code: "worker_died", path: "a" } },
    { value: [1, 2] },
  ]);
  expect(await stepsOf(c)).toEqual([1, 2, 3]);
  await logs.reload();
  expect(logs.runs.map((run) => [a, b, c].indexOf(run))).toEqual([1, 2]);
  expect(await logs.diagnostics()).toMatchObject([{ code: "worker_died", path: "a" }]);
  await expect(stepsOf(a)).rejects.toMatchObject({ code: "worker_died" });

  // A file of the same size and another time counts as replaced.
  utimesSync(join(folder, "a", EVENT_FILE), 1, 1);
  await logs.reload();
  expect([await stepsOf(a), await logs.diagnostics(), memories.length]).toEqual([[1], [], 2]);
});

test("a run is read again after any number of deaths that others are blamed for", async () => {
  const { pool, wreck } = fragilePool(openDiskFile);
  const runs = Object.fromEntries([..."abcdefgz"].map((name) => [name, points(2)]));
  const catalog = new Catalog(pool);
  await catalog.update({
    units: await pool.discover(await diskFolder(pool, makeRuns(runs))),
    problems: [],
  });
  for (const { state } of catalog.entries.slice(0, -1)) {
    wreck();
    await expect(countOf(state.unit)).rejects.toThrow("the worker that read this stopped");
    await catalog.recover();
  }
  expect(catalog.problems.map(({ path }) => path).join("")).toBe("abcdefg");
  expect(await countOf(catalog.entries.at(-1).state.unit)).toBe(2);
});

test("reading ends when engines keep dying with no unit to blame", async () => {
  const compiled = cappedModule(64);
  let kill: (cause: string) => void;
  const pool = new Pool(1, (onDeath) => {
    kill = onDeath;
    return Host.start(compiled, openDiskFile);
  });
  const catalog = new Catalog(pool, { onChange: ({ state }) => state && kill("worn out") });
  const units = await pool.discover(await diskFolder(pool, makeRuns({ a: points(1) })));
  await catalog.update({ units, problems: [] });
  expect([pool.deaths, catalog.problems]).toMatchObject([5, [{ code: "interrupted", path: "a" }]]);
});

test("a run that fills its engine is dropped, and its memory serves the next", async () => {
  const values = Buffer.alloc(10_000 * 10, field.bytes(1, field.bytes(1, "a"), field.float(2, 1)));
  const many = (count) => bytesOf(Array(count).fill(record(field.bytes(5, values))));
  const { answers, notices } = await readFiles(
    cappedPool(20),
    { [`a/${EVENT_FILE}`]: many(300), [`b/${EVENT_FILE}`]: many(30) },
    countOf,
  );
  expect([answers, notices]).toEqual([{ "run b": 300_000 }, [`out_of_memory a/${EVENT_FILE}`]]);
});

test("the launcher outlives a thread, and does not feed the next the same file", async () => {
  const killer = `
    const files = require("node:fs/promises");
    const { open } = files;
    files.open = async (path, ...rest) => {
      if (!String(path).includes("/poison/")) return open(path, ...rest);
      require("node:fs").writeSync(2, "ended\\n");
      process.exit(9); // In a thread this ends only the thread.
    };
    require("node:module").syncBuiltinESMExports();`;
  const script = join(makeFolder({ "end.cjs": killer }), "end.cjs");
  const folder = makeRuns({ a: points(3) });
  const launcher = await startLauncher(["--logdir", folder], {
    NODE_OPTIONS: `--require "${script}"`,
  });
  await launcher.news();
  cpSync(makeRuns({ poison: points(1) }), folder, { recursive: true });
  for (let look = 0; look < 2; look++) {
    const { changed, problems } = await launcher.news();
    expect(problems).toMatchObject([{ code: "worker_died", path: "poison" }]);
    expect(changed.map(({ plan }) => plan.name)).toEqual(["a"]);
    const call = { handle: changed[0].handle, name: "run.summary" };
    expect(await launcher.ask(call)).toMatchObject([{ reply: { tags: [{ points: 3 }] } }]);
  }
  expect(launcher.stderr().match(/^ended$/gm)).toHaveLength(1);
  rmSync(join(folder, "poison"), { recursive: true });
  expect((await launcher.news()).problems).toEqual([]);
});
