// Who gets an answer. Any page that the user visits can make the browser send requests here.
import type { IncomingMessage } from "node:http";
import { Refusal } from "./http.ts";
import { isLoopback } from "./listen.ts";

/**
 * A site can point a name of its own at 127.0.0.1, and is then of the same origin. The Host header
 * gives that away. Any port passes, since a tunnel may end on another.
 */
export function checkHost({ headers }: IncomingMessage, ownName: string): void {
  const [, bracketed, plain] =
    /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(headers.host ?? "") ?? [];
  const name = (bracketed ?? plain ?? "").toLowerCase().replace(/\.$/, "");
  if (isLoopback(name) || /(^|\.)localhost$/.test(name) || name === ownName.toLowerCase()) return;
  throw new Refusal(
    403,
    "This launcher answers only to localhost. Open it under that name, make your proxy send " +
      "'Host: localhost', or start it with --host or --bind_all.",
  );
}

/** Following a link to the page is the one thing that another origin may do. */
export function checkOrigin({ headers, method }: IncomingMessage, leadsToPage: boolean): void {
  const site = headers["sec-fetch-site"];
  // Browsers send that header only to localhost and over HTTPS. It stays true behind a proxy.
  const isOwn =
    site === undefined
      ? headers.origin === undefined || headers.origin.split("://")[1] === headers.host
      : site === "same-origin" || site === "none";
  const isLink = leadsToPage && method === "GET" && headers["sec-fetch-mode"] === "navigate";
  if (!isOwn && !isLink) throw new Refusal(403, "This launcher does not answer other origins.");
}
