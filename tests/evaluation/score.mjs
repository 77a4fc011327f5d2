// Scores `tensorloupe check` on the runs of make_trainings.py, whose names say what was done to them.
import { spawnSync } from "node:child_process";

const SLACK_STEPS = 100;

/** The fair readings of a run, where its plot does not show what its name says. Model-labelled. */
function kindsOf(name) {
  if (name.endsWith("regression-few")) return ["healthy"]; // Its validation loss stays level.
  if (name.endsWith("-rate")) return ["diverged", "collapsed"]; // It ends at chance level.
  return [name.split("-")[0]];
}

const answer = spawnSync(
  process.execPath,
  ["dist/node/cli.js", "check", process.argv[2], "--json"],
  { maxBuffer: 2 ** 29 },
);
const { runs, findings } = JSON.parse(answer.stdout);
const tally = { incidents: 0, found: 0, asAnotherKind: 0, healthy: 0, falseAlarms: 0 };
for (const { name } of runs) {
  const kinds = kindsOf(name);
  const [kind, step] = [kinds[0], name.split("-")[1]];
  const own = findings.filter(({ run }) => run === name);
  const near = own.filter(
    (one) => kind === "overfitting" || Math.abs(one.step - step) <= SLACK_STEPS,
  );
  const isFound = near.some((one) => kinds.includes(one.kind));
  if (kind === "healthy") {
    tally.healthy++;
    tally.falseAlarms += Number(own.length > 0);
  } else {
    tally.incidents++;
    tally.found += Number(isFound);
    tally.asAnotherKind += Number(!isFound && near.length > 0);
  }
  if (own.length !== Number(isFound) || (kind !== "healthy" && !isFound))
    console.log(
      name,
      own.map((one) => `${one.kind} at ${one.step}`),
    );
}
console.log(tally);
