import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const CLI = join(import.meta.dirname, "../../dist/node/cli.js");
const REPORT_USAGE = `data:text/javascript,${encodeURIComponent(`
  import { writeSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));
`)}`;

export function timeProgram(program, args) {
  const start = performance.now();
  const stdio = ["ignore", "pipe", "pipe", "pipe"];
  const done = spawnSync(program, args, { stdio, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.equal(done.status, 0, done.stderr);
  return { ms: performance.now() - start, stdout: done.stdout, reported: done.output[3] };
}

/** Runs the built command line, and gives its times, its output and its highest resident size. */
export function timeCommand(...args) {
  const { reported, ...done } = timeProgram(process.execPath, [
    "--import",
    REPORT_USAGE,
    CLI,
    ...args,
  ]);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(reported);
  return { ...done, peakBytes: maxRSS * 1024, cpuMs: (userCPUTime + systemCPUTime) / 1000 };
}

/** These two are of a process that is running, so far. Linux only. */
export const peakBytesOf = (pid) =>
  1024 * readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];

export function cpuMsOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8")
    .split(") ")[1]
    .split(" ")
    .slice(11);
  return 10 * (Number(user) + Number(system));
}
