// The open folders, and what the page shows while they are read.
import { batch, computed, signal } from "@preact/signals";
import type { Problem, UnitKind } from "#api";
import { NOT_YET } from "../engine/launcher-wire.ts";
import { noProgress, type Progress } from "../engine/pool.ts";
import { problemOf } from "../engine/problem.ts";
import type { BrowserFolder } from "../sources/folder.ts";
import { OpenFolder, type Survey, survey } from "./open-folder.ts";
import { pool } from "./pool.ts";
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

type Lister = (signal: AbortSignal) => BrowserFolder | Promise<BrowserFolder>;

/** `retry` is there for one on the web. Only the user can repeat a drop. */
type Failure = { problem: Problem; list: Lister; retry: (() => Promise<void>) | undefined };

/** The folders that could not even be listed. */
const failures = signal<readonly Failure[]>([]);

/** Those of a launcher's folder that belong to no unit, and that of a lost connection. */
export const launcherProblems = signal<Problem[]>([]);

const folderProblems = computed(() => [
  ...launcherProblems.value,
  ...failures.value.map(({ problem }) => problem),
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

pool.onDeath = () => {
  for (const folder of folders.peek()) void folder.recover().then(publish);
};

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
  // Two addresses that hold nothing look alike, and each has its own message.
  for (const folder of found.units.length > 0 ? folders.value : [])
    if (await folder.isSameAs(found, signal)) return folder;
  const kept = folders.value;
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
  const load = noProgress();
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

/**
 * What failed or held nothing has made its point once the user tries something else. An address
 * stays, with its way to try again, unless `addressesToo`.
 */
export function forgetFailures(addressesToo = false): void {
  const stays = (isOnWeb: unknown) => Boolean(isOnWeb) && !addressesToo;
  failures.value = failures.value.filter(({ retry }) => stays(retry));
  folders.value = folders.value.filter(
    ({ isEmpty, problems, listing }) => !isEmpty || problems.length === 0 || stays(listing.refetch),
  );
}

function open(list: Lister, again: OpenFolder | undefined, isOnWeb: boolean): Promise<void> {
  return whileLoading(async (load, signal) => {
    failures.value = failures.value.filter((failure) => failure.list !== list);
    try {
      const found = await survey(await list(signal), { signal, progress: load });
      if (signal.aborted) return;
      latestKinds.value = found.units.map(({ plan }) => plan.kind);
      await (await folderFor(found, again, signal)).update(found, { signal, progress: load });
    } catch (error) {
      const retry = isOnWeb ? () => open(list, again, isOnWeb) : undefined;
      if (!signal.aborted)
        failures.value = [...failures.value, { problem: problemOf(error), list, retry }];
    }
  });
}

/**
 * Adds a folder to what is open, or updates it if it is open already or has the name of `again`.
 * `list` is called at once, as a drop requires.
 */
export function addFolder(list: Lister, again?: OpenFolder): Promise<void> {
  if (!again) forgetFailures();
  return open(list, again, again?.listing.refetch !== undefined);
}

/** Adds a folder that is fetched. Several may be under way, and each failure can be tried again. */
export const addAddress = (list: Lister): Promise<void> => open(list, undefined, true);

const hasCode = (among: readonly Problem[], codes: RegExp) =>
  among.some(({ code }) => codes.test(code));

function retryOf(folder: OpenFolder): (() => Promise<void>) | undefined {
  const { listing, origin } = folder;
  const { refetch, relist = () => listing } = listing;
  const lostEngine = /^(worker_died|interrupted|out_of_memory|no_engine)$/;
  if (hasCode(folder.problems, lostEngine)) {
    return async () => {
      await whileLoading((load, signal) => folder.retry({ signal, progress: load }));
      // Without an engine it was not even searched.
      if (folder.isEmpty && hasCode(folder.problems, /^no_engine$/))
        await addFolder(refetch ?? relist, folder);
    };
  }
  const own = openUnits.value.flatMap((unit) => (unit.origin === origin ? unit.problems : []));
  const cutOff = /^(unreadable|cancelled|failed|nothing_found)$/;
  if (!refetch || !hasCode([...folder.problems, ...own], cutOff)) return undefined;
  return () => addFolder(refetch, folder);
}

/** One function for each failure that another try may mend. Reading goes on from where it stopped. */
export const retries = computed(() => {
  const ofFailures = failures.value.flatMap(({ retry }) => retry ?? []);
  const untried = folders.value.filter(({ listing }) =>
    failures.value.every(({ list }) => list !== listing.refetch),
  );
  return [...ofFailures, ...untried.flatMap((folder) => retryOf(folder) ?? [])];
});

/** Stops reading. What has been read stays open, with a notice of where it ends. */
export function cancelLoading(): void {
  for (const controller of loads.values()) controller.abort();
}
