// Holds `tensorloupe why` to a folder of conformance cases: the stated culprit where a case has
// one, and none for a dump without alerts. Usage: node tests/conformance-culprits.mjs CASES
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

const cases = process.argv[2];
const dumpsOf = (command, input) =>
  JSON.parse(
    execFileSync(process.execPath, ["dist/node/cli.js", command, input, "--json"], {
      stdio: "pipe",
    }),
  ).dumps;

let passed = 0;
let failed = 0;
for (const name of readdirSync(cases).filter((entry) => entry.startsWith("dump-"))) {
  const input = join(cases, name, "input");
  const { culprit = null } = JSON.parse(readFileSync(join(cases, name, "case.json"), "utf8"));
  if (!culprit && dumpsOf("inspect", input).some((dump) => dump.alerts > 0)) continue;
  for (const { culprit: named } of dumpsOf("why", input)) {
    const actual = named && {
      op_type: named.op_type,
      file_path: named.file_path,
      line: named.line,
    };
    if (isDeepStrictEqual(actual, culprit)) {
      passed++;
    } else {
      failed++;
      console.log(
        `FAIL ${name}: expected ${JSON.stringify(culprit)}, got ${JSON.stringify(actual)}`,
      );
    }
  }
}
console.log(`culprits: ${passed} passed, ${failed} failed`);
process.exit(failed === 0 && passed > 0 ? 0 : 1);
