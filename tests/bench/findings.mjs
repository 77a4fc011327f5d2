// The cost of findings beside that of the load, by processor time, where every tag is judged in full.
import assert from "node:assert/strict";
import { open } from "../../dist/library/node.js";
import { duration, medians, shareRow } from "./figures.mjs";
import { eventsFolder, inCache } from "./inputs.mjs";

const SHAPES = {
  "Findings in 5M points of 50 losses": { tags: 50, steps: 100_000 },
  "Findings in 200 runs of 20 losses": { runs: 200, tags: 20, steps: 500 },
};

async function timed(work) {
  const start = process.cpuUsage();
  const value = await work();
  const { user, system } = process.cpuUsage(start);
  return [value, (user + system) / 1000];
}

export async function* findings({ data, rounds }) {
  for (const [work, shape] of Object.entries(SHAPES)) {
    const folder = inCache(eventsFolder(data, { ...shape, noun: "loss" }));
    const { load, search } = await medians(rounds, async () => {
      const [logs, load] = await timed(() => open(folder));
      const [found, search] = await timed(() => logs.findings());
      assert.ok(found.findings.length >= logs.trainings.length);
      await logs.close();
      return { load, search };
    });
    yield shareRow(work, [search, load], duration, "The load", 0.2);
  }
}
