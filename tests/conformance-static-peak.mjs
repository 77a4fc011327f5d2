// Holds `tensorloupe memory --static` to Grappler's own estimate: within 25% on every device, for
// nine in ten of the cases that state one. Usage: node tests/conformance-static-peak.mjs CASES
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const TOLERANCE = 0.25;
const cases = process.argv[2];
const spell = (bytes) => bytes.toLocaleString("en-US");

let passed = 0;
let total = 0;
console.log("| Case | Device | Grappler | Tensorloupe | Difference |");
console.log("| --- | --- | --: | --: | --: |");
for (const name of readdirSync(cases).sort()) {
  const facts = join(cases, name, "case.json");
  const expected =
    existsSync(facts) && JSON.parse(readFileSync(facts, "utf8")).grappler_static_peak;
  if (!expected) continue;
  const call = ["dist/node/cli.js", "memory", join(cases, name, "input"), "--static", "--json"];
  const [run] = JSON.parse(execFileSync(process.execPath, call, { maxBuffer: 2 ** 28 })).runs;
  let isClose = true;
  for (const [device, bytes] of Object.entries(expected)) {
    const actual = Number(run.static?.[device]?.peak_bytes ?? 0);
    const error = actual === bytes ? 0 : actual / bytes - 1;
    isClose &&= Math.abs(error) <= TOLERANCE;
    const difference = `${error > 0 ? "+" : ""}${(error * 100).toFixed(1)}%`;
    const cells = [name, device.split("device:").at(-1), spell(bytes), spell(actual), difference];
    console.log(`| ${cells.join(" | ")} |`);
  }
  total++;
  if (isClose) passed++;
}
console.log(`static peak: ${passed} of ${total} cases within ${TOLERANCE * 100}%`);
process.exit(total > 0 && passed * 10 >= total * 9 ? 0 : 1);
