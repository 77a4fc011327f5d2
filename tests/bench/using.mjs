// The page before a load and after one: its size, its replies to the user, and following a job.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { event } from "../support/records.mjs";
import { boundRow, duration, median, quantile, shareRow } from "./figures.mjs";
import { dumpFolder, eventsFolder } from "./inputs.mjs";
import { inFreshPage, openFolder, seenBy } from "./page.mjs";

const PAUSE_MS = 250;

export async function repliesTo(work, site, folder, act) {
  const replies = await inFreshPage(site, async (page) => {
    await openFolder(page, folder);
    await page.waitForTimeout(2000);
    const before = (await seenBy(page)).calls.length;
    for (let i = 0; i < 10; i++) {
      for (const action of act(page, i)) {
        await action();
        await page.waitForTimeout(PAUSE_MS);
      }
    }
    return (await seenBy(page)).calls.slice(before).map((call) => call.ms);
  });
  assert.ok(replies.length >= 30);
  return boundRow(`${work}: 95% of replies`, quantile(replies, 0.95), duration, 50);
}

export async function drag(page, target, from, to, down = 80) {
  const { x, y, width } = await target.boundingBox();
  await page.mouse.move(x + width * from, y + down);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + down);
  await page.mouse.up();
}

function useCharts(page, i) {
  const chart = page.locator(".line-chart canvas").first();
  return [
    () => drag(page, chart, 0.2 + i / 50, 0.8),
    () => page.getByLabel("Smoothing", { exact: true }).fill(String(0.5 + (i % 4) / 8)),
    () => chart.dblclick(),
    () => page.mouse.wheel(0, 900),
    () => page.mouse.wheel(0, -900),
    () => page.getByLabel("Filter tags").fill(`metric_${i % 5}`),
  ];
}

function useTraces(page, i) {
  const list = page.getByRole("grid", { name: "Traces" });
  return [
    () => list.evaluate((grid, share) => grid.scrollTo(0, grid.scrollHeight * share), i / 10),
    () => list.getByRole("row").nth(3).click(),
    () => page.getByLabel("Search ops").fill(["mat", "relu", "grad", "add", "mul"][i % 5]),
    () => page.getByLabel("Health", { exact: true }).selectOption({ index: i % 2 ? 0 : 4 }),
  ];
}

async function replies({ data, site }) {
  const spread = eventsFolder(data, { tags: 50, steps: 100_000, style: "simple" });
  const single = eventsFolder(data, { tags: 1, steps: 5_000_000 });
  const useOneChart = (page, i) => useCharts(page, i).slice(0, 3);
  return [
    await repliesTo("Zoom, smooth, scroll and filter 5M points", site, spread, useCharts),
    await repliesTo("Zoom and smooth one series of 5M", site, single, useOneChart),
    await repliesTo("Scroll, select and filter 1M traces", site, dumpFolder(data), useTraces),
  ];
}

/** The worker's time to take in 1,000 more points of a followed file. */
async function timeReload({ data, site }, steps) {
  const folder = mkdtempSync(join(tmpdir(), "tensorloupe-"));
  cpSync(join(eventsFolder(data, { tags: 50, steps, style: "simple" }), "run_0"), folder, {
    recursive: true,
  });
  const file = join(folder, readdirSync(folder)[0]);
  async function follow(page) {
    await openFolder(page, folder, { byDrop: true });
    const times = [];
    for (let end = steps + 1000; times.length < 7; end += 1000) {
      const before = (await seenBy(page)).calls.length;
      appendFileSync(
        file,
        Buffer.concat(event.scalars("group_0/metric_0", end - 1000, end - 1, () => 1)),
      );
      await page.getByText(end.toLocaleString("en-US"), { exact: true }).first().waitFor();
      const calls = (await seenBy(page)).calls.slice(before);
      const reading = calls.filter(({ name }) => ["open", "extend", "read"].includes(name));
      times.push(reading.reduce((sum, call) => sum + call.ms, 0));
    }
    return median(times);
  }
  return inFreshPage(site, follow, "#reload_interval=0.5").finally(() =>
    rmSync(folder, { recursive: true }),
  );
}

async function reload(bench) {
  const times = [await timeReload(bench, 100_000), await timeReload(bench, 2000)];
  return [shareRow("1,000 points more after 5M", times, duration, "after 100,000", 2)];
}

/** Each file counts once, as a cache has it. An idle page has fetched the Scalars view too. */
async function firstLoad({ site }) {
  const urls = new Set();
  await inFreshPage(site, async (page) => {
    page.context().on("request", (request) => urls.add(request.url()));
    await page.reload({ waitUntil: "networkidle" });
  });
  assert.ok(
    [...urls].some((url) => url.endsWith(".wasm")),
    "The engine was not counted.",
  );
  // The browser does not keep a body that it streamed, so each is fetched again.
  const sizes = [];
  for (const url of [...urls].filter((url) => url.startsWith(site.address))) {
    sizes.push(gzipSync(await (await fetch(url)).arrayBuffer()).length);
  }
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const kilobytes = (size) => `${Math.round(size / 1000)} kB`;
  return [boundRow("Downloads for the first chart, gzipped", total, kilobytes, 1.2e6)];
}

export const USING = { replies, reload, "first-load": firstLoad };
