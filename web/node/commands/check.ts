import type { Finding, MetricReport, Problem } from "#api";
import { configOf } from "../../engine/config.ts";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { describeProblem } from "../../engine/problem.ts";
import type { Command } from "../command.ts";
import type { Loaded, LoadedTraining } from "../load.ts";
import { stepOf, table, toJson, warn, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

const HAS_ERROR = 3;
/** Of the config of a run in a terminal. */
const MOST_SETTINGS = 12;

const findingOf = (run: string, { kind, is_error, lead, began, clues, advice }: Finding) => ({
  kind,
  level: is_error ? "error" : "warning",
  run,
  tag: lead.spot.metric,
  step: lead.spot.step,
  began_step: began.step,
  message: [lead, ...clues].map(({ text }) => text).join(" "),
  advice,
});

async function reportOn({ unit, summary }: LoadedTraining) {
  const { name, attempts, duration, last_step } = summary;
  const config = await configOf(unit);
  const metrics = await unit.ask("training.metrics", {});
  const { findings } = await unit.ask("training.findings", { purge: true });
  return {
    name,
    attempts,
    duration,
    last_step,
    config,
    metrics,
    findings: findings.map((finding) => findingOf(name, finding)),
  };
}

type Report = Awaited<ReturnType<typeof reportOn>>;

function metricRow({ name, count, superseded, last, last_step }: MetricReport): string[] {
  const step = stepOf(last_step) ?? "";
  return [
    ...[name, formatCount(count), last === null ? "" : formatNumber(last)],
    typeof step === "number" ? formatCount(step) : step,
    superseded > 0 ? formatCount(superseded) : "",
  ];
}

/** With several runs, the settings in which they differ come first. */
function configLines({ config: { values } }: Report, differing: Set<string>): string[] {
  const keys = [...values.keys()].sort(
    (a, b) => Number(differing.has(b)) - Number(differing.has(a)),
  );
  const listed = keys.slice(0, MOST_SETTINGS).map((key) => `${key}=${toJson(values.get(key))}`);
  const more =
    keys.length > listed.length
      ? `, and ${formatCount(keys.length - listed.length)} more in --json`
      : "";
  return listed.length > 0 ? [`  Config: ${listed.join(", ")}${more}`] : [];
}

function differingKeys(reports: Report[]): Set<string> {
  const firsts = new Map<string, string>();
  const differing = new Set<string>();
  for (const [key, value] of reports.flatMap(({ config }) => [...config.values])) {
    const spelled = toJson(value);
    if ((firsts.get(key) ?? spelled) !== spelled) differing.add(key);
    firsts.set(key, spelled);
  }
  return differing;
}

function reportLines(reports: Report[]): string[] {
  const differing = differingKeys(reports);
  const lines = reports.flatMap((report) => {
    const { name, attempts, last_step, metrics, findings } = report;
    const facts = [
      counted(metrics.length, "metric"),
      last_step !== null && `last step ${formatCount(last_step)}`,
      attempts.length > 1 && counted(attempts.length, "attempt"),
    ];
    const hasSuperseded = metrics.some(({ superseded }) => superseded > 0);
    const header = ["metric", "points", "last", "at step", hasSuperseded ? "superseded" : ""];
    return [
      `Run ${name}: ${facts.filter(Boolean).join(", ")}`,
      ...configLines(report, differing),
      ...(metrics.length > 0 ? table([header, ...metrics.map(metricRow)], "lrrrr") : []),
      ...findings.map(
        ({ level, message }) => `  ${level === "error" ? "Error" : "Warning"}: ${message}`,
      ),
      "",
    ];
  });
  const findings = reports.flatMap((report) => report.findings);
  const errors = findings.filter(({ level }) => level === "error").length;
  const tally = `${counted(errors, "error")} and ${counted(findings.length - errors, "warning")}`;
  return [...lines, `${tally} in ${counted(reports.length, "run")}.`];
}

function reportJson(reports: Report[], diagnostics: Problem[]) {
  const metricEntry = ({ name, last_step, ...rest }: MetricReport) =>
    [name, { ...rest, last_step: stepOf(last_step) }] as const;
  return {
    runs: reports.map(({ config, metrics, findings: _, ...facts }) => ({
      ...facts,
      config: Object.fromEntries(config.values),
      metrics: Object.fromEntries(metrics.map(metricEntry)),
    })),
    findings: reports.flatMap(({ findings }) => findings),
    diagnostics,
  };
}

async function check(loaded: Loaded, json: boolean): Promise<number> {
  const reports: Report[] = [];
  for (const training of loaded.trainings) reports.push(await reportOn(training));
  const problems = reports.flatMap(({ config }) => config.problems);
  if (json) await writeJson(reportJson(reports, [...(await loaded.problems()), ...problems]));
  else await writeLines(reportLines(reports));
  for (const problem of problems) warn(describeProblem(problem));
  const isError = ({ level }: { level: string }) => level === "error";
  return reports.some(({ findings }) => findings.some(isError)) ? HAS_ERROR : 0;
}

export const command: Command = {
  name: "check",
  operands: ["PATH"],
  options: { json: "flag" },
  usage: [
    ["check PATH [--json]", "Each training's config and metrics, and what went wrong in it."],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const ifNone = "no event file or text log was read.";
    return withUnits({ path, kinds: ["run"], ifNone }, (loaded) =>
      check(loaded, call.flag("json")),
    );
  },
};
