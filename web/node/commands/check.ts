import type { ChartSpot, Incidents, MetricReport, Problem } from "#api";
import { configOf } from "../../engine/config.ts";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { describeProblem } from "../../engine/problem.ts";
import type { Command } from "../command.ts";
import type { Loaded, LoadedTraining } from "../load.ts";
import { table, toJson, warn, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

const HAS_ERROR = 3;
const EVERY_INCIDENT = 2 ** 32 - 1;
/** Of the config of a run in a terminal. */
const MOST_SETTINGS = 12;

type Finding = {
  kind: "non_finite" | "diverged" | "spike" | "restart";
  level: "error" | "warning";
  run: string;
  tag: string;
  step: number;
  message: string;
};

const nameOf = ({ metric, line }: ChartSpot) => (line ? `${metric} of ${line}` : metric);
const at = ({ step }: ChartSpot) => `at step ${formatCount(step)}`;

function* findingsOf(run: string, incidents: Incidents): Generator<Finding> {
  const finding = (kind: Finding["kind"], isError: boolean, spot: ChartSpot, message: string) =>
    ({
      kind,
      level: isError ? "error" : "warning",
      run,
      tag: spot.metric,
      step: spot.step,
      message,
    }) as const;
  for (const {
    first,
    value,
    count,
    points,
    ends_finite,
    is_loss,
    is_routine,
  } of incidents.breakdowns) {
    if (is_routine) continue;
    const sequel = `${ends_finite ? "recovers" : "does not recover"} (${formatCount(count)} of ${counted(points, "point")})`;
    const message = `${nameOf(first)} is ${formatNumber(value)} ${at(first)}, and ${sequel}.`;
    yield finding("non_finite", is_loss && !ends_finite, first, message);
  }
  for (const { rise, end, first, last } of incidents.runaways) {
    const message = `${nameOf(end)} began at ${formatNumber(first, 3)}, rises from step ${formatCount(rise.step)}, and ends at ${formatNumber(last, 3)}.`;
    yield finding("diverged", true, rise, message);
  }
  for (const { peak, value, before, comes_back } of incidents.spikes) {
    const message = `${nameOf(peak)} leaps to ${formatNumber(value, 3)} ${at(peak)}, from about ${formatNumber(before, 3)}, and ${comes_back ? "comes" : "does not come"} back.`;
    yield finding("spike", false, peak, message);
  }
  for (const { resumed, reached_step, broke, broken_value } of incidents.restarts) {
    const after = reached_step === null ? "" : `, after reaching step ${formatCount(reached_step)}`;
    const lost = broke
      ? ` In the part that it superseded, ${nameOf(broke)} is ${formatNumber(broken_value)} ${at(broke)}.`
      : "";
    yield finding(
      "restart",
      false,
      resumed,
      `The job restarted from step ${formatCount(resumed.step)}${after}.${lost}`,
    );
  }
}

/** As text if a double would round it. */
function stepOf(digits: string | null): number | string | null {
  return digits === null || !Number.isSafeInteger(Number(digits)) ? digits : Number(digits);
}

async function reportOn({ unit, summary }: LoadedTraining) {
  const { name, attempts, duration, last_step } = summary;
  const config = await configOf(unit);
  const metrics = await unit.ask("training.metrics", {});
  const incidents = await unit.ask("training.incidents", {
    purge: true,
    most_listed: EVERY_INCIDENT,
  });
  return {
    name,
    attempts,
    duration,
    last_step,
    config,
    metrics,
    findings: [...findingsOf(name, incidents)],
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
  const listed = keys
    .slice(0, MOST_SETTINGS)
    .map((key) => `${key}=${toJson(values.get(key))}`);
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
  const isError = ({ level }: Finding) => level === "error";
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
