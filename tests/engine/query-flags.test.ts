// The launcher answers only the queries that are flagged for pages. A view whose query lacks the flag
// would work on a dropped folder, and fail there.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { FOR_PAGES } from "#api";

/** The files that views and the shell import, at any depth. */
function sourcesOfThePage() {
  const paths = new Set(
    ["web/app", "web/views"].flatMap((top) =>
      readdirSync(top, { recursive: true })
        .filter((path) => /(?<!\.test)\.tsx?$/.test(path))
        .map((path) => join(top, path)),
    ),
  );
  for (const path of paths) {
    const text = readFileSync(path, "utf8").replace(/^import type .*?;$/gms, "");
    for (const [, name] of text.matchAll(/(?:from |import\()"(\..*?\.tsx?)"/g))
      paths.add(join(dirname(path), name));
  }
  return [...paths].map((path) => readFileSync(path, "utf8")).join("");
}

test("the page asks only what is flagged for pages, and all that is", () => {
  const declared = readFileSync("build/wasm/api.ts", "utf8").matchAll(/^ {2}"(.*)": \{ args/gm);
  const source = sourcesOfThePage();
  // Each kind of unit is asked for its KIND.summary.
  const asked = [...declared]
    .map(([, name]) => name)
    .filter((name) => source.includes(`"${name}"`) || name.endsWith(".summary"));
  // Only the owner of an engine asks these.
  const OWNERS = /^(unit\.(open|extend|close|\w+_file|export)|discover.*|run\.sample|warm_up_log)$/;
  expect(asked.filter((name) => !OWNERS.test(name)).sort()).toEqual([...FOR_PAGES.keys()].sort());
});
