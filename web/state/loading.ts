// The open folders, and what the page shows while they are read.
import { batch, computed, signal } from "@preact/signals";
import type { Problem, UnitKind } from "#api";
import { NOT_YET } from "../engine/launcher-wire.ts";
import { problemOf } from "../engine/problem.ts";
import type { BrowserFolder } from "../sources/folder.ts";
import { OpenFolder, type Progress, type Survey, survey } from "./open-folder.ts";
import { hasStagedUnits, openUnits, publishUnits } from "./units.ts";

const PROGRESS_INTERVAL_MS = 100;
const FIRST_LOOK_INTERVAL_MS = 8;

/** Drawing takes time from reading, so a load is redrawn ever more rarely. */
const redrawDelayMs = (elapsedMs: number) => Math.min(1000 + elapsedMs / 2, 5000);

/** Null unless something that the user asked for is loading. */
export const progress = signal<Progress | null>(null);

/** The kinds of unit in the latest folder, which are known before any is read. */
export const latestKinds = signal<UnitKind[]>([]);

export const folders = signal<readonly OpenFolder[]>([]);

/** Why the latest folder could not even be listed. */
const listingProblem = signal<Problem | null>(null);

/** Those of a launcher's folder that belong to no unit, and that of a lost connection. */
export const launcherProblems = signal<Problem[]>([]);

const folderProblems = computed(() => [
  ...launcherProblems.value,
  ...(listingProblem.value ? [listingProblem.value] : []),
  ...folders.value.flatMap((folder) => folder.problems),
]);

export const problems = computed(() => [
  ...folderProblems.value,
  ...openUnits.value.flatMap((open) => open.problems),
]);

export const pageState = computed(() => {
  if (progress.value) return "loading";
  if (openUnits.value.length > 0) return "ready";
  const isFault = ({ code }: Problem) => code !== "cancelled" && code !== NOT_YET;
  return folderProblems.value.some(isFault) ? "error" : "empty";
});

const loads = new Map<Progress, AbortController>();

function publishProgress(): void {
  const all = [...loads.keys()];
  const total = (key: "bytes" | "bytesRead") => all.reduce((sum, load) => sum + load[key], 0);
  const current = all.at(-1)?.current;
  progress.value =
    current === undefined
      ? null
      : { current, bytes: total("bytes"), bytesRead: total("bytesRead") };
}

/** Shows the page all that has changed. */
export function publish(): void {
  batch(() => {
    publishUnits();
    folders.value = [...folders.value];
    publishProgress();
  });
}

/** Shows the first results at once. Returns a function that stops it. */
function publishMeanwhile(): () => void {
  const began = performance.now();
  const showProgress = setInterval(publishProgress, PROGRESS_INTERVAL_MS);
  let timer = setTimeout(look, FIRST_LOOK_INTERVAL_MS);
  function look() {
    const hasNews = hasStagedUnits();
    if (hasNews) publish();
    timer = setTimeout(
      look,
      hasNews ? redrawDelayMs(performance.now() - began) : FIRST_LOOK_INTERVAL_MS,
    );
  }
  return () => {
    clearInterval(showProgress);
    clearTimeout(timer);
  };
}

async function folderFor(
  found: Survey,
  again: OpenFolder | undefined,
  signal: AbortSignal,
): Promise<OpenFolder> {
  const { name } = found.listing;
  if (again?.listing.name === name) return again;
  for (const folder of folders.value) if (await folder.isSameAs(found, signal)) return folder;
  // A folder that held nothing has made its point once the user tries another.
  const kept = folders.value.filter((folder) => !folder.isEmpty);
  let origin = name;
  for (let copy = 2; kept.some((folder) => folder.origin === origin); copy++)
    origin = `${name} (${copy})`;
  const added = new OpenFolder(origin, found);
  folders.value = [...kept, added];
  return added;
}

/** Calls `work` at once, and until it ends shows the progress that it counts and a way to cancel. */
export async function whileLoading(
  work: (load: Progress, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const load: Progress = { current: "", bytes: 0, bytesRead: 0 };
  const controller = new AbortController();
  loads.set(load, controller);
  publish();
  const stopPublishing = publishMeanwhile();
  try {
    await work(load, controller.signal);
  } finally {
    stopPublishing();
    loads.delete(load);
    publish();
  }
}

type Lister = (signal: AbortSignal) => BrowserFolder | Promise<BrowserFolder>;

/**
 * Adds a folder to what is open, or updates it if it is open already or has the name of `again`.
 * `list` is called at once, as a drop requires.
 */
export function addFolder(list: Lister, again?: OpenFolder): Promise<void> {
  return whileLoading(async (load, signal) => {
    listingProblem.value = null;
    try {
      const found = await survey(await list(signal), signal, load);
      if (signal.aborted) return;
      latestKinds.value = found.jobs.map((job) => job.plan.kind);
      await (await folderFor(found, again, signal)).update(found, signal, load);
    } catch (error) {
      if (!signal.aborted) listingProblem.value = problemOf(error);
    }
  });
}

/** Stops reading. What has been read stays open, with a notice of where it ends. */
export function cancelLoading(): void {
  for (const controller of loads.values()) controller.abort();
}
