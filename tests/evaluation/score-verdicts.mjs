// Scores `tensorloupe why` on the dumps of record_nan_programs.py, and beside it the rule of blaming
// the first alert. Usage: node tests/evaluation/score-verdicts.mjs OUT...
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { open } from "../../dist/library/node.js";

/** The innermost line of the program's own file at the earliest NaN or infinity, or null. */
async function firstAlert(folder, file) {
  const session = await open(folder);
  const [dump] = session.dumps;
  const isBad = ({ health }) => health?.isFinite === false;
  const trace = (await dump.traces()).find(isBad);
  const execution = (await dump.executions()).find(({ outputs }) => outputs.some(isBad));
  const stack =
    trace && !(execution?.wallTime < trace.wallTime)
      ? await dump.traceStack(trace.index)
      : execution && (await dump.executionStack(execution.index));
  await session.close();
  return stack ? { line: stack.findLast(({ path }) => basename(path) === file)?.line } : null;
}

function isRight({ kind, file, lines }, { culprit, outcome, confidence }) {
  if (kind === "healthy") return outcome === "healthy" || outcome === "harmless";
  if (kind === "unknowable") return confidence === "unsure" && outcome !== "healthy";
  return culprit !== null && basename(culprit.file_path) === file && lines.includes(culprit.line);
}

const tally = { programs: 0, right: 0, wrongAndCertain: 0, firstAlertRight: 0 };
const recordings = process.argv
  .slice(2)
  .flatMap((out) => readdirSync(out).map((name) => join(out, name)));
for (const recording of recordings.filter((path) => existsSync(join(path, "truth.json")))) {
  const truth = JSON.parse(readFileSync(join(recording, "truth.json"), "utf8"));
  const folder = join(recording, "dump");
  const answer = execFileSync(process.execPath, ["dist/node/cli.js", "why", folder, "--json"]);
  const [verdict] = JSON.parse(answer).dumps;
  const first = await firstAlert(folder, truth.file);
  const right = isRight(truth, verdict);
  tally.programs++;
  tally.right += Number(right);
  tally.wrongAndCertain += Number(!right && verdict.confidence === "certain");
  tally.firstAlertRight += Number(
    first ? truth.lines.includes(first.line) : truth.kind === "healthy",
  );
  console.log(right ? "right" : "WRONG", verdict.confidence, truth.file, verdict.headline);
}
console.log(tally);
