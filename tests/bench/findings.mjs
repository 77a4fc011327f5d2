// The cost of findings beside that of the load, by processor time.
import assert from "node:assert/strict";
import { open } from "../../dist/library/node.js";
import { duration, medians, shareRow } from "./figures.mjs";
import { eventsFolder, inCache } from "./inputs.mjs";

/** Every curve has a spike and a NaN, and a loss is searched for all else too. */
const SHAPES = {
  "Findings in 5M points of 50 losses": { tags: 50, steps: 100_000, noun: "loss" },
  "Findings in 10 runs of 50 losses": { runs: 10, tags: 50, steps: 10_000, noun: "loss" },
  "Findings in 1,000 runs of 20 tags": { runs: 1000, tags: 20, steps: 500 },
  "Findings in 200 runs of 20 losses": { runs: 200, tags: 20, steps: 500, noun: "loss" },
};

async function timed(work) {
  const start = process.cpuUsage();
  const value = await work();
  const { user, system } = process.cpuUsage(start);
  return [value, (user + system) / 1000];
}

export async function* findings({ data, rounds }) {
  for (const [work, shape] of Object.entries(SHAPES)) {
    const folder = inCache(eventsFolder(data, shape));
    const { load, search } = await medians(rounds, async () => {
      const [logs, load] = await timed(() => open(folder));
      const [found, search] = await timed(() => logs.findings());
      assert.ok(!shape.noun || found.findings.length >= logs.trainings.length);
      await logs.close();
      return { load, search };
    });
    yield shareRow(work, [search, load], duration, "The load", 0.2);
  }
}
