// Folders of very many small things: tags, runs, files, trials and tensors.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { timeCommand } from "./command.mjs";
import { boundRow, duration, medians, megabytes, shareRow, speedRow } from "./figures.mjs";
import { following } from "./following.mjs";
import { eventsFolder, inCache, shapeFolder } from "./inputs.mjs";
import { taskRow } from "./loading.mjs";
import { browserCpuMs, inFreshPage, openFolder, timeBareRead, timePage } from "./page.mjs";
import { timeRustLoader } from "./rust-loader.mjs";

const count = (number) => number.toLocaleString("en-US");
const elementsIn = (page) => page.evaluate(() => document.querySelectorAll("*").length);

async function* prefixes({ data, site, rounds }) {
  const costOf = (folder) =>
    inFreshPage(site, async (page, browser) => {
      const before = await browserCpuMs(browser);
      await openFolder(page, folder);
      await page.locator(".chart-grid[aria-busy=false]").waitFor();
      return { cpu: (await browserCpuMs(browser)) - before, elements: await elementsIn(page) };
    });
  for (const tags of [2000, 20_000]) {
    const [apart, together] = [1, tags].map((group) =>
      inCache(eventsFolder(data, { tags, steps: 100, group })),
    );
    const { cpu, elements, other } = await medians(
      rounds,
      () => costOf(apart),
      async () => ({ other: (await costOf(together)).cpu }),
    );
    const work = `${count(tags)} tags with a prefix each, in processor time`;
    yield shareRow(work, [cpu, other], duration, "under one prefix", 2);
    yield boundRow("… elements", elements, count, 10_000);
  }
}

async function* besideRust(work, folder, { site, rounds }) {
  const { load, rust, bare, longestTask } = await medians(
    rounds,
    () => timePage(site, inCache(folder)),
    () => timeRustLoader(folder),
    () => timeBareRead(folder),
  );
  yield speedRow(work, load, "Rust loader", rust, 1);
  yield [
    "… the same",
    duration(load),
    `a bare read ${duration(bare)}`,
    `${(load / bare).toFixed(2)}×`,
    "",
  ];
  yield taskRow(longestTask, 200);
}

const manyRuns = (bench) =>
  besideRust("10,000 runs", eventsFolder(bench.data, { runs: 10_000, tags: 5, steps: 100 }), bench);

const manyFiles = (bench) =>
  besideRust("One run of 5,000 files", shapeFolder(bench.data, "files", 5000), bench);

export const TRIALS = "2,000 trials of 100 hyperparameters";
export const trialsFolder = (data) => shapeFolder(data, "trials", 2000);

async function* trials({ data, site, rounds }) {
  const folder = inCache(trialsFolder(data));
  const { judged } = await medians(rounds, () => timePage(site, folder));
  yield boundRow(`${TRIALS}, with configs and findings`, judged, duration, 6300);
}

async function* manyTensors({ data, site, rounds }) {
  const folder = inCache(shapeFolder(data, "tensors", 100_000));
  const [first, second] = ["ckpt-1", "ckpt-2"].map((name) => join(folder, name));
  const out = join(data, "converted.npz");
  const commands = {
    verify: ["verify", first],
    diff: ["diff", first, second],
    ".npz": ["convert", first, "--out", out, "--force"],
  };
  const figures = await medians(
    rounds,
    ...Object.entries(commands).map(([name, args]) => () => {
      const { cpuMs, peakBytes } = timeCommand("checkpoint", ...args);
      return { [name]: cpuMs, [`${name} bytes`]: peakBytes };
    }),
  );
  rmSync(out);
  for (const name of ["diff", ".npz"]) {
    const work = `100,000 tensors: \`${name}\`, in processor time`;
    yield shareRow(work, [figures[name], figures.verify], duration, "`verify`", 3);
    yield boundRow("… memory for it", figures[`${name} bytes`], megabytes, 300e6);
  }
  const elements = await inFreshPage(site, async (page) => {
    await page.setInputFiles("input[webkitdirectory]", folder);
    await page.getByRole("tab", { name: "Projector" }).click();
    await page.getByRole("button", { name: "Embedding: " }).waitFor();
    return elementsIn(page);
  });
  yield boundRow("… elements in the Projector", elements, count, 10_000);
}

export const SHAPES = {
  prefixes,
  following,
  "many-runs": manyRuns,
  "many-files": manyFiles,
  trials,
  "many-tensors": manyTensors,
};
