// The folder of the launcher that served this page. It is read over there, once for all pages.

import { signal } from "@preact/signals";
import type { Problem } from "#api";
import type { Backend, QueryName } from "../engine/backend.ts";
import { tokenIn } from "../engine/launcher-wire.ts";
import type { Progress } from "../engine/pool.ts";
import { makeProblem, messageOf, problemOf } from "../engine/problem.ts";
import { proxyOf } from "../engine/rpc.ts";
import { supervised } from "../engine/supervisor.ts";
import { queryNameOf } from "../engine/unit.ts";
import { startWorker } from "../worker/client.ts";
import { follow, reloadInterval } from "./following.ts";
import { launch } from "./launch.ts";
import { LauncherLink, presentToken, TokenNeeded } from "./launcher-link.ts";
import { LauncherMirror } from "./launcher-mirror.ts";
import { launcherProblems, publish, whileLoading } from "./loading.ts";

const RETRY_MS = 2000;
/** How long the launcher may wait for a scan to end, with and without a progress bar. */
const WATCHED_WAIT_MS = 250;
const QUIET_WAIT_MS = 2000;
/** An age that no scan reaches. */
const ANY_AGE = Number.POSITIVE_INFINITY;

type LaunchedFolder = {
  name: string;
  isConnected: boolean;
  needsToken: boolean;
  wasCancelled: boolean;
};

/** Null on a static page. */
export const launchedFolder = signal<LaunchedFolder | null>(null);

/** Whether the dialog for the token is open. The user may close it, and read on in what is shown. */
export const isAskingForToken = signal(false);

function note(change: Partial<LaunchedFolder>): void {
  const now = launchedFolder.peek() ?? {
    name: "",
    isConnected: true,
    needsToken: false,
    wasCancelled: false,
  };
  const next = { ...now, ...change };
  if (next.needsToken !== now.needsToken) isAskingForToken.value = next.needsToken;
  if (JSON.stringify(next) !== JSON.stringify(launchedFolder.peek())) launchedFolder.value = next;
}

let isChecking = false;
let retry: ReturnType<typeof setTimeout> | undefined;

/** Finds out how things stand, without having the folder scanned. */
function checkOnLauncher(): void {
  if (isChecking) return;
  isChecking = true;
  void takeNews(ANY_AGE, 0).finally(() => {
    isChecking = false;
  });
}

const link = new LauncherLink(checkOnLauncher);
let localEngine: Promise<Backend<unknown>> | undefined;

async function ask(name: QueryName, handle: number, args: never): Promise<unknown> {
  // It only combines what the page has, which need not cross the connection again.
  if (queryNameOf(name) === "band") {
    localEngine ??= supervised(startWorker);
    return (await localEngine).ask(name, 0, args);
  }
  return link.ask({ handle, name, args }).catch((error) => {
    if (/^(replaced|worker_died|interrupted)$/.test(problemOf(error).code)) checkOnLauncher();
    throw error;
  });
}

const mirror = new LauncherMirror(
  proxyOf<Backend<unknown>>(async (method, args) => {
    if (method !== "ask") throw new Error("Only the launcher reads its units.");
    return ask(...(args as Parameters<typeof ask>));
  }),
);

function describeLoss(error: unknown): Problem {
  if (error instanceof TokenNeeded) {
    const message =
      "The launcher needs its token. Enter it, or open the address that tensorloupe printed in " +
      "another tab. This page then goes on by itself.";
    return makeProblem("token_needed", "", message);
  }
  const cause = error instanceof TypeError ? "" : ` (${messageOf(error)})`;
  const message =
    `The connection to the launcher is lost${cause}. Check that tensorloupe, and any SSH tunnel, ` +
    "is still running. This page keeps trying, and goes on by itself.";
  return makeProblem("failed", "", message);
}

function noteLoss(error: unknown): void {
  launcherProblems.value = [describeLoss(error)];
  note({ isConnected: false, needsToken: error instanceof TokenNeeded });
  clearTimeout(retry);
  retry = setTimeout(() => catchUp(ANY_AGE), RETRY_MS);
}

/** Returns the progress of a scan that is still under way. */
async function takeNews(maxAge: number, waitMs: number): Promise<Progress | null> {
  const { session, revision } = mirror;
  try {
    const news = await link.news({ session, revision, max_age_s: maxAge, wait_ms: waitMs });
    mirror.take(news);
    note({ name: mirror.contents.name, isConnected: true, needsToken: false });
    if (JSON.stringify(news.problems) !== JSON.stringify(launcherProblems.peek())) {
      launcherProblems.value = news.problems;
    }
    publish();
    // A launcher that has been started again is reading everything anew.
    if (news.progress && session && news.session !== session) void watch(ANY_AGE);
    return news.progress;
  } catch (error) {
    noteLoss(error);
    return null;
  }
}

async function catchUp(maxAge: number): Promise<void> {
  for (let age = maxAge; await takeNews(age, QUIET_WAIT_MS); ) age = ANY_AGE;
}

/** Catches up behind a progress bar. Cancelling ends the waiting; the launcher reads on. */
function watch(maxAge: number): Promise<void> {
  return whileLoading(async (load, cancel) => {
    note({ wasCancelled: false });
    for (let age = maxAge; !cancel.aborted; age = ANY_AGE) {
      const progress = await takeNews(age, WATCHED_WAIT_MS);
      if (!progress) return;
      Object.assign(load, progress);
    }
    note({ wasCancelled: true });
    const message = "loading was cancelled, and some of it is not shown. Reload to see it all.";
    const cancelled = makeProblem("cancelled", mirror.contents.name, message);
    launcherProblems.value = [...launcherProblems.peek(), cancelled];
  });
}

/** Pages that follow at the same pace so share their scans. */
const usualAge = () => (reloadInterval.peek() > 0 ? reloadInterval.peek() / 2 : ANY_AGE);

/** Has the launcher scan its folder now. */
export const readLaunchedFolder = (): Promise<void> => watch(0);

/** Takes what the user pasted, and returns whether the page is let in again. */
export async function submitToken(pasted: string): Promise<boolean> {
  await presentToken(tokenIn(pasted)).catch(() => {}); // Asking for news tells how it went.
  await takeNews(ANY_AGE, 0);
  return launchedFolder.peek()?.needsToken === false;
}

/** If the page was served by the launcher, opens the launcher's folder. Called once, at start. */
export function openLaunchedFolders(): void {
  if (!launch) return;
  void watch(usualAge()).then(() =>
    follow(async () => {
      const folder = launchedFolder.peek();
      if (folder?.isConnected && !folder.wasCancelled) await catchUp(usualAge());
    }),
  );
}
