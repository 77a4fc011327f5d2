import type { UnitKind } from "#api";
import { KINDS } from "../../engine/joining/explanation.ts";
import type { FindingReport } from "../../engine/joining/findings-report.ts";
import { describeProblem } from "../../engine/problem.ts";
import { isTrace } from "../../engine/recordings.ts";
import { jsonLines } from "../check/as-json.ts";
import { markdownLines } from "../check/as-markdown.ts";
import { textLines } from "../check/as-text.ts";
import { reportOn } from "../check/report.ts";
import { chooseTrainings } from "../choice.ts";
import { type Call, type Command, UsageError } from "../command.ts";
import { warn, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

const HAS_FAILED = 3;
const FAILURES: string[] = ["error", "warning", "never", ...KINDS];

/** Whoever fails on a warning fails on an error too. */
function failureTest(call: Call): (finding: FindingReport) => boolean {
  const given = call.list("fail-on").flatMap((text) => text.split(","));
  const wanted = given.length > 0 ? given.map((word) => word.trim()) : ["error"];
  const wrong = wanted.find((word) => !FAILURES.includes(word));
  if (wrong !== undefined)
    throw new UsageError(`--fail-on takes ${FAILURES.join(", ")}, not '${wrong}'.`);
  if (wanted.includes("never") && wanted.length > 1)
    throw new UsageError("--fail-on never goes with nothing else.");
  return ({ kind, level }) => [kind, level, "warning"].some((word) => wanted.includes(word));
}

export const command: Command = {
  operands: ["PATH"],
  options: { json: "flag", markdown: "flag", brief: "flag", "fail-on": "list", run: "list" },
  usage: [
    [
      "check PATH [--json | --markdown] [--brief] [--fail-on error|warning|never|KIND,...]",
      "What went wrong in each training, and which is best. --brief omits configs and metrics.",
    ],
    [
      "check PATH --run NAME",
      "Only those trainings. It may be repeated, and * stands for any text.",
    ],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const [isJson, isMarkdown] = [call.flag("json"), call.flag("markdown")];
    if (isJson && isMarkdown) throw new UsageError("check takes --json or --markdown, not both.");
    const fails = failureTest(call);
    const ifNone = "no event file or text log was read.";
    const kinds: UnitKind[] = ["run", "checkpoint", "dump"];
    if (call.list("run").length === 0) kinds.push("profile");
    return withUnits({ path, kinds, ifNone }, async (loaded) => {
      if (loaded.trainings.length === 0 && !loaded.summarised("profile").some(isTrace)) {
        const hint = loaded.dumps.length > 0 ? " 'tensorloupe why' judges its dump." : "";
        warn(`${path}: ${ifNone}${hint}`);
        return 1;
      }
      const trainings = chooseTrainings(loaded.trainings, call.list("run"));
      const report = await reportOn({ ...loaded, trainings }, call.flag("brief") || isMarkdown);
      await writeLines((isJson ? jsonLines : isMarkdown ? markdownLines : textLines)(report));
      for (const problem of report.configProblems) warn(describeProblem(problem));
      return report.findings.some(fails) ? HAS_FAILED : 0;
    });
  },
};
