// An engine that traps, dies or fills up takes nothing with it but the unit at fault.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Host } from "../../web/engine/host.ts";
import { Pool } from "../../web/engine/pool.ts";
import { reviving } from "../../web/engine/reviving.ts";
import { openDiskFile } from "../../web/node/disk.ts";
import { load } from "../../web/node/load.ts";
import { bytesOf, cappedModule, cappedPool, readFiles } from "../support/damage.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { EVENT_FILE, event, field, makeFolder, makeRuns, record } from "../support/records.mjs";

const points = (last) => event.scalars("loss", 1, last, Math.sqrt);
const countOf = async (unit) => (await unit.ask("run.totals", { series: 0 })).count;

/** A pool whose engine's memory can be overwritten, which makes the real module trap. */
function fragilePool(openFile) {
  const compiled = cappedModule(64);
  const { Instance } = WebAssembly;
  const memories = [];
  // biome-ignore lint/complexity/useArrowFunction: it is called with new.
  const spy = vi.spyOn(WebAssembly, "Instance").mockImplementation(function (...args) {
    const made = new Instance(...args);
    memories.push(Object.values(made.exports).find((each) => each instanceof WebAssembly.Memory));
    return made;
  });
  onTestFinished(() => spy.mockRestore());
  const start = async () => ({ backend: await Host.start(compiled, openFile) });
  return {
    memories,
    pool: new Pool(1, () => reviving(start)),
    wreck: () => new Uint8Array(memories.at(-1).buffer).fill(0xfe),
  };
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
  pool.run = (jobs, work) =>
    run(jobs, (job, open) => work(job, open).then(() => job.plan.name === "z" && resolve()));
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
