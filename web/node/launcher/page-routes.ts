// What the page asks. It names units by handles and files by their paths in the offer: nothing
// that it sends is ever used as a path on the disk.
import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { FOR_PAGES } from "#api";
import type { QueryName } from "../../engine/backend.ts";
import {
  type Call,
  FRAMES_TYPE,
  MOST_CALLS_IN_A_REQUEST,
  MOST_REQUEST_BYTES,
  type NewsRequest,
  type Outcome,
  REQUEST_ID,
  toFrame,
} from "../../engine/launcher-wire.ts";
import { mapSome } from "../../engine/map-some.ts";
import { makeProblem, ProblemError, problemOf } from "../../engine/problem.ts";
import { queryNameOf } from "../../engine/unit.ts";
import { type Exchange, Refusal, receive, sendPieces } from "./http.ts";
import { Relay } from "./relay.ts";
import type { ServedFolder } from "./served-folder.ts";

const SMALL = { bytes: 1 << 16, values: 1 };
const LONGEST_WAIT_MS = 10_000;
/** Keeps the engines busy, and bounds the replies that wait for a slow connection. */
const CALLS_AT_ONCE = 32;
const REQUESTS_REMEMBERED = 10_000;

type Untrusted<T> = { [Key in keyof T]?: unknown } | null | undefined;

async function sendNews(exchange: Exchange, folder: ServedFolder): Promise<void> {
  const [asked] = (await receive(exchange, SMALL)) as Untrusted<NewsRequest>[];
  const { session, revision, max_age_s, wait_ms } = asked ?? {};
  if (
    typeof session !== "string" ||
    typeof revision !== "number" ||
    typeof max_age_s !== "number" ||
    typeof wait_ms !== "number"
  ) {
    throw new Refusal(400, "This is no request for news.");
  }
  await Promise.race([folder.refresh(max_age_s), delay(Math.min(wait_ms, LONGEST_WAIT_MS))]);
  await sendPieces(exchange, FRAMES_TYPE, [toFrame(folder.newsSince(session, revision))]);
}

async function replyTo(
  call: Untrusted<Call>,
  folder: ServedFolder,
  relay: Relay,
): Promise<unknown> {
  const { handle, name, args } = call ?? {};
  if (typeof handle !== "number" || typeof name !== "string" || !FOR_PAGES.has(queryNameOf(name))) {
    throw new ProblemError(makeProblem("bad_request", "", "A page cannot ask that."));
  }
  const reply = await folder
    .unit(handle)
    .ask(name as QueryName, relay.redeemed(args ?? {}) as never);
  return relay.withTickets(queryNameOf(name), reply);
}

/** A browser or a proxy may send a request again by itself, and not every call bears that. */
function refuseRepeat({ request }: Exchange, seen: Set<string | undefined>): void {
  const id = request.headers[REQUEST_ID]?.toString().slice(0, 64);
  if (seen.has(id)) throw new Refusal(503, "This request has been answered already.");
  if (id !== undefined) seen.add(id);
  if (seen.size > REQUESTS_REMEMBERED) seen.delete(seen.values().next().value);
}

async function sendOutcomes(exchange: Exchange, folder: ServedFolder, relay: Relay): Promise<void> {
  const most = { bytes: MOST_REQUEST_BYTES, values: MOST_CALLS_IN_A_REQUEST };
  const calls = (await receive(exchange, most)) as Untrusted<Call>[];
  const frames = new PassThrough({ highWaterMark: 1 << 20 });
  const closed = new Promise((resolve) => frames.once("close", resolve));
  async function answer([call, asked]: [number, Untrusted<Call>]) {
    if (frames.destroyed) return; // The page has gone.
    const outcome: Outcome = await replyTo(asked, folder, relay).then(
      (reply) => ({ call, reply }),
      (error) => ({ call, problem: problemOf(error) }),
    );
    if (frames.destroyed) return;
    await Promise.race([new Promise((taken) => frames.write(toFrame(outcome), taken)), closed]);
  }
  await Promise.all([
    sendPieces(exchange, FRAMES_TYPE, frames),
    mapSome([...calls.entries()], CALLS_AT_ONCE, answer).finally(() => frames.end()),
  ]);
}

async function sendFile(exchange: Exchange, folder: ServedFolder): Promise<void> {
  const [path] = await receive(exchange, SMALL);
  const pieces = typeof path === "string" && (await folder.offer?.open(path));
  if (!pieces) throw new Refusal(404, "The launcher offers no such file.");
  await sendPieces(exchange, "application/octet-stream", pieces);
}

async function sendShareList(exchange: Exchange, folder: ServedFolder): Promise<void> {
  await receive(exchange, SMALL);
  await sendPieces(exchange, FRAMES_TYPE, [toFrame((await folder.offer?.files()) ?? [])]);
}

export function pageRoutes(folder: ServedFolder) {
  const relay = new Relay();
  const seen = new Set<string | undefined>();
  async function ask(exchange: Exchange) {
    refuseRepeat(exchange, seen);
    await sendOutcomes(exchange, folder, relay);
  }
  return new Map<string, (exchange: Exchange) => Promise<void>>([
    ["/engine/news", (exchange) => sendNews(exchange, folder)],
    ["/engine/ask", ask],
    ["/engine/files", (exchange) => sendShareList(exchange, folder)],
    ["/engine/file", (exchange) => sendFile(exchange, folder)],
  ]);
}
