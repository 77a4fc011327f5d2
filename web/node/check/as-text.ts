import type { MetricReport } from "#api";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { stepOf, table, toJson } from "../terminal.ts";
import { type Passage, passagesOf, remarksOf } from "./passages.ts";
import type { Report, RunReport } from "./report.ts";

/** Of the config of a run. */
const MOST_SETTINGS = 12;

function metricRow({ name, count, superseded, last, last_step }: MetricReport): string[] {
  const step = stepOf(last_step) ?? "";
  return [
    ...[name, formatCount(count), last === null ? "" : formatNumber(last)],
    typeof step === "number" ? formatCount(step) : step,
    superseded > 0 ? formatCount(superseded) : "",
  ];
}

/** With several runs, the settings in which they differ come first. */
function configLines({ config }: RunReport, differing: Set<string>): string[] {
  const keys = [...config.keys()].sort(
    (a, b) => Number(differing.has(b)) - Number(differing.has(a)),
  );
  const listed = keys.slice(0, MOST_SETTINGS).map((key) => `${key}=${toJson(config.get(key))}`);
  const more =
    keys.length > listed.length
      ? `, and ${formatCount(keys.length - listed.length)} more in --json`
      : "";
  return listed.length > 0 ? [`  Config: ${listed.join(", ")}${more}`] : [];
}

function differingKeys(runs: RunReport[]): Set<string> {
  const firsts = new Map<string, string>();
  const differing = new Set<string>();
  for (const [key, value] of runs.flatMap(({ config }) => [...config])) {
    const spelled = toJson(value);
    if ((firsts.get(key) ?? spelled) !== spelled) differing.add(key);
    firsts.set(key, spelled);
  }
  return differing;
}

function runLines(runs: RunReport[]): string[] {
  const differing = differingKeys(runs);
  return runs.flatMap((run) => {
    const { name, attempts, last_step, metrics } = run;
    const facts = [
      counted(metrics.length, "metric"),
      last_step !== null && `last step ${formatCount(last_step)}`,
      attempts.length > 1 && counted(attempts.length, "attempt"),
    ];
    const hasSuperseded = metrics.some(({ superseded }) => superseded > 0);
    const header = ["metric", "points", "last", "at step", hasSuperseded ? "superseded" : ""];
    return [
      `Run ${name}: ${facts.filter(Boolean).join(", ")}`,
      ...configLines(run, differing),
      ...(metrics.length > 0 ? table([header, ...metrics.map(metricRow)], "lrrrr") : []),
      "",
    ];
  });
}

function passageLines({ title, run, lead, facts, code }: Passage): string[] {
  const rows = facts.flatMap(([label, lines]) =>
    lines.map((line, i) => [i === 0 ? label : "", line]),
  );
  return [
    `${title} in ${run}`,
    `  ${lead}`,
    ...table([...rows, ...code.map((line) => ["", `  ${line}`])], "ll"),
    "",
  ];
}

/** The verdict comes last, where it stays in sight. */
export function textLines(report: Report): string[] {
  const { runs, best, runCount, summary } = report;
  return [
    ...runLines(runs),
    ...passagesOf(report).flatMap(passageLines),
    ...remarksOf(report),
    ...(best && runCount > 1 ? [`Best run ${best.run}: ${best.message}`] : []),
    summary,
  ];
}
