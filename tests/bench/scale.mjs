// Memory, and how it and the time grow with the input.
import assert from "node:assert/strict";
import { timeCommand } from "./command.mjs";
import { boundRow, duration, medians, megabytes, shareRow } from "./figures.mjs";
import { dumpFolder, eventsFolder, MILLION_TRACES, tenfoldDump } from "./inputs.mjs";
import { inFreshPage, openFolder, peakPageBytes, timePage } from "./page.mjs";

async function tenfold({ site, rounds }, work, { small, large, count, item, mostBytes }) {
  const measure =
    (suffix, [folder, expected]) =>
    async () => {
      const { load, heapBytes } = await timePage(site, folder, expected);
      return { [`load${suffix}`]: load, [`heap${suffix}`]: heapBytes };
    };
  const { load1, load10, heap1, heap10 } = await medians(
    Math.min(rounds, 3),
    measure(1, small),
    measure(10, large),
  );
  const bytes = (size) => `${size.toFixed(1)} bytes`;
  return [
    shareRow(`${work}, time`, [load10, load1], duration, "a tenth of them", 12),
    shareRow("… memory", [heap10, heap1], megabytes, "a tenth of them", 12),
    boundRow(`… memory for each ${item}`, heap10 / count, bytes, mostBytes),
  ];
}

function manyScalars(bench) {
  const of = (steps) => [
    eventsFolder(bench.data, { tags: 50, steps, style: "simple" }),
    steps.toLocaleString("en-US"),
  ];
  const inputs = { small: of(100_000), large: of(1_000_000) };
  return tenfold(bench, "50M scalars", { ...inputs, count: 50e6, item: "point", mostBytes: 28 });
}

function manyTraces(bench) {
  const small = dumpFolder(bench.data);
  const large = tenfoldDump(bench.data, small);
  const [dump] = JSON.parse(timeCommand("inspect", large, "--json").stdout).dumps;
  const count = dump.graph_execution_traces;
  return tenfold(bench, "10M traces", {
    small: [small, MILLION_TRACES],
    large: [large, `Traces ${count.toLocaleString("en-US")}`],
    ...{ count, item: "trace", mostBytes: 48 },
  });
}

async function hugeFile({ data, site }) {
  const folder = eventsFolder(data, { steps: 100_000, images: 0.1 });
  const inPage = await inFreshPage(site, async (page, browser) => {
    await openFolder(page, folder, { expected: ["100,000"] });
    await page.getByRole("tab", { name: "Images" }).click();
    await page.getByText("99,999").first().waitFor();
    await page.waitForFunction(() => document.querySelector(".card img")?.naturalWidth === 128);
    return peakPageBytes(browser);
  });
  const inspect = timeCommand("inspect", folder, "--json");
  assert.equal(JSON.parse(inspect.stdout).runs[0].tags["group_0/metric_9"].count, 100_000);
  return [
    boundRow("A 5.5 GB file to its last image, in the page", inPage, megabytes, 500e6),
    boundRow("… in `inspect`", inspect.peakBytes, megabytes, 500e6),
  ];
}

export const SCALE = { "many-scalars": manyScalars, "many-traces": manyTraces, huge: hugeFile };
