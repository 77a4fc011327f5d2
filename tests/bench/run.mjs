// Prints the table of docs/performance.md, which has the method. Run it through `npm run bench`.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { serveSite } from "../support/site.mjs";
import { against } from "./against.mjs";
import { checkpoint, safetensors, statistics } from "./checkpoint.mjs";
import { findings } from "./findings.mjs";
import { LOADING } from "./loading.mjs";
import { profile } from "./profile.mjs";
import { recorder } from "./recorder.mjs";
import { SCALE } from "./scale.mjs";
import { SHAPES } from "./shapes.mjs";
import { table } from "./table.mjs";
import { USING } from "./using.mjs";

const PARTS = {
  ...LOADING,
  table,
  findings,
  ...SCALE,
  ...SHAPES,
  ...USING,
  checkpoint,
  safetensors,
  statistics,
  recorder,
  profile,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: "string" },
    against: { type: "string" },
    rounds: { type: "string", default: "3" },
  },
});
const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part '${unknown}'. Choose from: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const bench = { data: values.data, rounds: Number(values.rounds), site: await serveSite() };
const memory = Math.round(totalmem() / 2 ** 30);
console.log(`\n${cpus()[0].model}, ${cpus().length} cores, ${memory} GiB.\n`);
console.log("| Work | Tensorloupe | Against | Ratio | Met |\n| --- | --- | --- | --- | --- |");
const names = positionals.length > 0 ? positionals : Object.keys(PARTS);
const parts = values.against
  ? [() => against(bench, values.against)]
  : names.map((name) => PARTS[name]);
for (const part of parts) {
  for await (const row of await part(bench)) {
    console.log(`| ${row.join(" | ")} |`);
    if (row.at(-1) === "NO") process.exitCode = 1;
  }
}
bench.site.close();
