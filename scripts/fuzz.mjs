// Builds the fuzzer and runs its targets in turn. See docs/fuzzing.md.
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { compileFuzzer, FUZZ_BUILD } from "./setup/compile.mjs";
import { installPackages } from "./setup/packages.mjs";
import { announce, findProgram, main, ROOT, run, SetupError } from "./setup/shell.mjs";

// Beside the build, which is emptied when it is configured afresh.
const CORPUS = join(ROOT, "build", "fuzz-corpus");
const FINDINGS = join(ROOT, "build", "fuzz-findings");
const FUZZER = join(FUZZ_BUILD, "fuzzer");
const LIMITS = ["-max_len=24576", "-timeout=10", "-malloc_limit_mb=512", "-rss_limit_mb=1500"];

/** @param {string} target */
const environmentFor = (target) => ({
  ASAN_OPTIONS: "malloc_context_size=2:quarantine_size_mb=16",
  UBSAN_OPTIONS: "print_stacktrace=1",
  ...process.env,
  FUZZ_TARGET: target,
});

/**
 * Runs a target until the time is up or it finds something, and says whether it found nothing.
 * @param {string} target
 * @param {number} seconds
 */
function fuzz(target, seconds) {
  const path = join(FINDINGS, `${target}.log`);
  const log = openSync(path, "w");
  const args = [`-max_total_time=${seconds}`, `-artifact_prefix=${join(FINDINGS, target)}-`];
  const { status } = spawnSync(
    FUZZER,
    // Weighing inputs by their rare features would take half of the time.
    [...LIMITS, ...args, "-entropic=0", "-print_final_stats=1", join(CORPUS, target)],
    { env: environmentFor(target), stdio: ["ignore", log, log] },
  );
  closeSync(log);
  const runs = readFileSync(path, "utf8").match(/number_of_executed_units: (\d+)/)?.[1] ?? 0;
  const outcome = status === 0 ? "nothing found" : `a finding: see ${relative(ROOT, path)}`;
  announce(`${target}: ${runs} inputs, ${outcome}`);
  return status === 0;
}

await main(() => {
  const { values, positionals } = parseArgs({
    options: { seconds: { type: "string", default: "300" }, input: { type: "string" } },
    allowPositionals: true,
  });
  const seconds = Number(values.seconds);
  if (!Number.isInteger(seconds) || seconds < 1) {
    throw new SetupError("--seconds needs a whole number from 1.");
  }
  const clang = findProgram(["clang", "clang-14"]);
  if (!clang) throw new SetupError("Fuzzing needs clang. docs/fuzzing.md lists the packages.");
  installPackages();
  run(process.execPath, ["tests/fuzz/seeds.mjs", CORPUS]);
  const known = readdirSync(CORPUS);
  const unknown = positionals.find((target) => !known.includes(target));
  if (unknown) throw new SetupError(`There is no target '${unknown}'. Try ${known.join(", ")}.`);
  if (values.input && positionals.length !== 1) throw new SetupError("--input needs one target.");

  compileFuzzer(clang);
  const targets = positionals[0] ? positionals : known;
  mkdirSync(FINDINGS, { recursive: true });
  const failed = targets.filter((target) => {
    if (!values.input) return !fuzz(target, seconds);
    const env = environmentFor(target);
    return spawnSync(FUZZER, [...LIMITS, values.input], { env, stdio: "inherit" }).status !== 0;
  });
  if (failed[0]) throw new SetupError(`There are findings in: ${failed.join(", ")}.`);
});
