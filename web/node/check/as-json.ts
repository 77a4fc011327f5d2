import type { MetricReport } from "#api";
import { stepOf, toJson } from "../terminal.ts";
import type { Report, RunReport } from "./report.ts";

const MOST_UNREAD = 20;

const metricEntry = ({ name, last_step, ...rest }: MetricReport) =>
  [name, { ...rest, last_step: stepOf(last_step) }] as const;

const runJson = ({ config, metrics, ...facts }: RunReport) => ({
  ...facts,
  config: Object.fromEntries(config),
  metrics: Object.fromEntries(metrics.map(metricEntry)),
});

/** The answer comes first, and each finding and run takes one line, so that `head` and `grep` work. */
export function jsonLines(report: Report): string[] {
  const { summary, best, findings, unlisted, unjudged, routine, unread, runs, diagnostics } =
    report;
  const members = Object.entries({
    summary,
    best,
    findings,
    unlisted,
    unjudged,
    routine,
    ...(report.profiles && { profiles: report.profiles }),
    unread: { count: unread.length, first: unread.slice(0, MOST_UNREAD) },
    diagnostics,
    ...(runs.length > 0 && { runs: runs.map(runJson) }),
  }).map(([key, value]) =>
    Array.isArray(value) && typeof value[0] === "object"
      ? `"${key}":[\n${value.map((item) => toJson(item)).join(",\n")}\n]`
      : `"${key}":${toJson(value)}`,
  );
  return `{\n${members.join(",\n")}\n}`.split("\n");
}
