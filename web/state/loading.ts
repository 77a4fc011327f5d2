// Reads folders into open units, and keeps the page informed meanwhile.
import { batch, computed, signal } from "@preact/signals";
import type { Problem } from "#api";
import { type Job, Pool } from "../engine/pool.ts";
import { makeProblem, problemOf } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import type { BrowserFolder } from "../sources/folder.ts";
import { startWorker } from "../worker/client.ts";
import { compareNames } from "./natural-order.ts";
import { dumps, publishUnits, runs, stageDump, stageRun } from "./units.ts";

const MOST_WORKERS = 8;
const PUBLISH_INTERVAL_MS = 100;
const REFRESH_INTERVAL_MS = 500;

export type Progress = { current: string; bytesRead: number; bytes: number };

type NumberedJob = Job<BrowserFile> & { id: number; origin: string };
type Load = Progress & { controller: AbortController };

export const pool = new Pool(
  Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS),
  startWorker,
);

/** Null unless something is loading. */
export const progress = signal<Progress | null>(null);

/** The kinds of unit in the latest folder, which are known before any is read. */
export const latestKinds = signal<string[]>([]);

/** Those that belong to no open unit. */
const loadProblems = signal<Problem[]>([]);

export const problems = computed(() => [
  ...loadProblems.value,
  ...[...runs.value, ...dumps.value].flatMap((open) => open.problems),
]);

export const pageState = computed(() => {
  if (progress.value) return "loading";
  if (runs.value.length + dumps.value.length > 0) return "ready";
  return loadProblems.value.some(({ code }) => code !== "cancelled") ? "error" : "empty";
});

const loads = new Set<Load>();
const fingerprints = new Map<string, number>();
const origins = new Set<string>();
let nextId = 0;

function publish(): void {
  const all = [...loads];
  const total = (key: "bytes" | "bytesRead") => all.reduce((sum, load) => sum + load[key], 0);
  batch(() => {
    publishUnits();
    const current = all.at(-1)?.current;
    progress.value =
      current === undefined
        ? null
        : { current, bytes: total("bytes"), bytesRead: total("bytesRead") };
  });
}

function report(...more: Problem[]): void {
  loadProblems.value = [...loadProblems.value, ...more];
}

const fingerprintOf = (folder: string, { plan, files }: Job<BrowserFile>) =>
  JSON.stringify([folder, plan.name, plan.files, files.map((file) => [file.size, file.modified])]);

/** Leaves out the units that are open already, and tells folders of the same name apart. */
function admit(folder: string, found: Job<BrowserFile>[]): NumberedJob[] {
  const jobs = found.filter((job) => !fingerprints.has(fingerprintOf(folder, job)));
  let origin = folder;
  for (let copy = 2; origins.has(origin); copy++) origin = `${folder} (${copy})`;
  if (jobs.length > 0) origins.add(origin);
  jobs.sort(
    (a, b) => b.plan.kind.localeCompare(a.plan.kind) || compareNames(a.plan.name, b.plan.name),
  );
  return jobs.map((job) => {
    fingerprints.set(fingerprintOf(folder, job), nextId);
    return { ...job, id: nextId++, origin };
  });
}

/** Lets a unit that was not read whole be added again. */
function forget(id: number): void {
  for (const [fingerprint, owner] of fingerprints)
    if (owner === id) fingerprints.delete(fingerprint);
}

async function snapshot({ id, origin, plan }: NumberedJob, unit: Unit, isReading: boolean) {
  // Until the end, a record that is missing may only be unread.
  const common = {
    id,
    origin,
    unit,
    isReading,
    problems: isReading ? [] : await unit.ask("unit.problems", {}),
  };
  if (plan.kind === "run") stageRun(id, { ...common, summary: await unit.ask("run.summary", {}) });
  else stageDump(id, { ...common, summary: await unit.ask("dump.summary", {}) });
}

async function readUnit(job: NumberedJob, open: () => Promise<Unit>, load: Load): Promise<void> {
  let bytesCounted = 0;
  const count = (bytes: number) => {
    load.bytesRead += bytes - bytesCounted;
    bytesCounted = bytes;
  };
  try {
    const unit = await open();
    load.current = job.plan.name === "." ? job.origin : job.plan.name;
    let refreshedAt = performance.now() - REFRESH_INTERVAL_MS + PUBLISH_INTERVAL_MS / 2;
    let refresh: Promise<void> = Promise.resolve();
    const onProgress = (bytes: number) => {
      count(bytes);
      if (performance.now() - refreshedAt < REFRESH_INTERVAL_MS) return;
      refreshedAt = performance.now();
      refresh = snapshot(job, unit, true).catch(() => {}); // The read fails too, and says why.
    };
    await unit.read(onProgress, load.controller.signal).finally(() => refresh);
    await snapshot(job, unit, false);
    if (load.controller.signal.aborted) forget(job.id);
  } catch (error) {
    (job.plan.kind === "run" ? stageRun : stageDump)(job.id, null);
    forget(job.id);
    report(problemOf(error, job.plan.name));
  }
  count(job.bytes);
}

async function readFolder(folder: BrowserFolder, load: Load): Promise<void> {
  report(...folder.problems);
  const found = await pool.discover(folder);
  latestKinds.value = found.map((job) => job.plan.kind);
  const jobs = admit(folder.name, found);
  load.bytes = jobs.reduce((sum, job) => sum + job.bytes, 0);
  const skipped: NumberedJob[] = [];
  await pool.run(jobs, async (job, open) => {
    if (load.controller.signal.aborted) skipped.push(job);
    else await readUnit(job, open, load);
  });
  for (const job of skipped) forget(job.id);
  if (skipped[0]) {
    const problem = makeProblem(
      "cancelled",
      skipped[0].plan.name,
      "not read: loading was cancelled.",
    );
    report({ ...problem, count: skipped.length });
  }
}

/** Adds a folder to what is open. `list` is called at once, as a drop requires. */
export async function addFolder(
  list: (signal: AbortSignal) => BrowserFolder | Promise<BrowserFolder>,
) {
  const load: Load = { controller: new AbortController(), current: "", bytes: 0, bytesRead: 0 };
  const { signal: cancelled } = load.controller;
  if (pageState.value === "error") loadProblems.value = [];
  loads.add(load);
  publish();
  const timer = setInterval(publish, PUBLISH_INTERVAL_MS);
  try {
    const folder = await list(cancelled);
    if (!cancelled.aborted) await readFolder(folder, load);
  } catch (error) {
    if (!cancelled.aborted) report(problemOf(error));
  } finally {
    clearInterval(timer);
    loads.delete(load);
    publish();
  }
}

/** Stops reading. What has been read stays open, with a notice of where it ends. */
export function cancelLoading(): void {
  for (const load of loads) load.controller.abort();
}
