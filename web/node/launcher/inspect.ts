// --inspect, with the layout and the field names of TensorBoard's.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { EventKindSummary } from "#api";
import { formatCount } from "../../engine/format.ts";
import { runJob } from "../../engine/job.ts";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";
import type { InspectOptions } from "./options.ts";

const RULE = "=".repeat(70);

const listOf = (items: string[], unlisted: number) =>
  `[${items.join(", ")}]${unlisted > 0 ? ` and ${formatCount(unlisted)} more` : ""}`;

const section = (name: string, lines: string[]) =>
  lines.length === 0 ? [`${name} -`] : [name, ...lines.map((line) => `   ${line}`)];

function stepLines(summary: EventKindSummary): string[] {
  if (summary.distinct_steps === 0) return [];
  const { first_step, last_step, max_step, min_step, distinct_steps: num_steps } = summary;
  const pairs = summary.steps_back.map(({ from, to }) => `(${from}, ${to})`);
  const outoforder_steps = listOf(pairs, summary.unlisted_steps_back);
  const fields =
    summary.steps.length > 0
      ? { outoforder_steps, steps: listOf(summary.steps, summary.unlisted_steps) }
      : { first_step, last_step, max_step, min_step, num_steps, outoforder_steps };
  return Object.entries(fields).map(([name, value]) => `${name.padEnd(20)} ${value}`);
}

function runLines(name: string, kinds: EventKindSummary[], tag: string): string[] {
  const steps = (some: EventKindSummary[]) =>
    some.flatMap((one) => section(one.kind, stepLines(one)));
  if (tag) {
    const found = steps(kinds.filter((one) => one.distinct_steps > 0));
    return [`Steps of ${tag} in ${name}:`, ...(found.length > 0 ? found : ["none"]), RULE];
  }
  const tags = kinds.filter((one) => one.has_tags).flatMap((one) => section(one.kind, one.tags));
  return [`Tags in ${name}:`, ...tags, "", `Steps in ${name}:`, ...steps(kinds), RULE];
}

export async function inspect({ path, isOneFile, tag }: InspectOptions): Promise<number> {
  const isFolder = (await stat(path).catch(() => null))?.isDirectory();
  if (isOneFile && isFolder) {
    const message = "is a folder. Use --logdir in place of --event_file.";
    throw new ProblemError(makeProblem("not_a_file", path, message));
  }
  return withUnits(
    { path, kinds: ["run"], ifNone: "no event file was read." },
    async ({ runs }) => {
      if (runs.length === 0) {
        const message = "has text logs and no event file. tensorloupe inspect reads those.";
        throw new ProblemError(makeProblem("nothing_found", path, message));
      }
      for (const run of runs) {
        const name = run.name === "." ? path : join(path, run.name);
        await writeLines(runLines(name, await runJob(run, "run.inspect", { tag }), tag));
      }
    },
  );
}
