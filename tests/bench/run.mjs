// Times the page beside its peers. Run it through `npm run bench`; docs/performance.md has the method.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { serveSite } from "../support/site.mjs";
import { dumpFolder, eventsFolder } from "./inputs.mjs";
import { timePage } from "./page.mjs";
import { timeRustLoader } from "./rust-loader.mjs";

const { values } = parseArgs({
  options: { data: { type: "string" }, rounds: { type: "string", default: "5" } },
});

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/** Runs the measurements in turn, round after round, and gives each figure's median. */
async function medians(...measurements) {
  const rounds = [];
  for (let round = 0; round < Number(values.rounds); round++) {
    const figures = {};
    for (const measure of measurements) Object.assign(figures, await measure());
    rounds.push(figures);
  }
  return Object.fromEntries(
    Object.keys(rounds[0]).map((key) => [key, median(rounds.map((round) => round[key]))]),
  );
}

let missed = 0;
function report(work, ours, against, ratio, isMet) {
  console.log(`| ${[work, ours, against, ratio, isMet ? "yes" : "NO"].join(" | ")} |`);
  if (!isMet) missed++;
}

const scalars = ["simple", "tensor"].map((style) => ({
  work: `5M scalars, ${style}`,
  folder: eventsFolder(values.data, { tags: 50, steps: 100_000, style }),
}));
const dump = dumpFolder(values.data);
const site = await serveSite();

console.log(
  `\n${cpus()[0].model}, ${cpus().length} cores, ${Math.round(totalmem() / 2 ** 30)} GiB. Medians of ${values.rounds}.\n`,
);
console.log("| Work | Tensorloupe | Against | Ratio | Met |\n| --- | --- | --- | --- | --- |");
for (const { work, folder } of scalars) {
  // The legend must count every point of a tag.
  const { load, rust } = await medians(
    () => timePage(site, folder, "100,000"),
    () => timeRustLoader(folder),
  );
  report(
    work,
    seconds(load),
    `Rust loader ${seconds(rust)}`,
    `${(rust / load).toFixed(1)}× as fast`,
    load < rust,
  );
}
const { load, verdict } = await medians(() =>
  timePage(site, dump, /Traces 1,0\d\d,\d{3}|Traces 9\d\d,\d{3}/, /began as -Inf in Log/),
);
report(
  "1M traces, verdict",
  `${Math.round(verdict)} ms`,
  `their load ${seconds(load)}`,
  (verdict / load).toFixed(3),
  verdict < load / 10,
);

site.close();
process.exitCode = missed > 0 ? 1 : 0;
