// Who gets an answer. Other users of the machine can connect to the port, and any site that the
// owner visits can make the owner's browser send requests to it.
import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { REQUEST_ID, tokenIn } from "../../engine/launcher-wire.ts";
import { Refusal } from "./http.ts";
import { isLoopback } from "./listen.ts";
import { peerUid } from "./socket-owner.ts";

export const TOKEN_VARIABLE = "TENSORLOUPE_TOKEN";

/** Who needs the token: all but the owner on this machine, everyone, or no one. */
export type Auth = "auto" | "always" | "off";

/** What a request is for. Assets are the app's own code and pictures, the same for everyone. */
export type Target = "page" | "asset" | "data";

const COOKIE_PREFIX = "tensorloupe-";
const COOKIE_DAYS = 30;
/** A notebook may draw its frame twice before the cookie has arrived. */
const TICKET_GRACE_MS = 5000;

/** A proxy that runs as the owner makes everyone's connection look like the owner's. */
const FORWARDING_HEADER = /^via$|forwarded|(real|client|connecting)-ip$|^x-(original|proxy|envoy)/;

/** A refusal that the token would lift. */
export class TokenNeeded extends Refusal {
  /** Whether the request named a token that is not this launcher's. */
  readonly wasWrong: boolean;

  constructor(status: number, wasWrong: boolean) {
    super(
      status,
      `${wasWrong ? "That is not this launcher's token" : "This launcher needs its token"}. ` +
        "It is in the address that tensorloupe printed when it started. Send it as ?token=TOKEN, " +
        "or in the header 'Authorization: Bearer TOKEN'.",
    );
    this.wasWrong = wasWrong;
  }
}

/** In constant time. Comparing digests also hides the length. */
function isSameSecret(given: string, secret: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}

function hostOf({ host = "" }: IncomingHttpHeaders): { name: string; port: string | undefined } {
  const [, bracketed, plain, port] =
    /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?$/i.exec(host) ?? [];
  return { name: (bracketed ?? plain ?? "").toLowerCase().replace(/\.$/, ""), port };
}

const isLoopbackName = (name: string) => isLoopback(name) || /(^|\.)localhost$/.test(name);

/**
 * Browsers send Sec-Fetch-Site only to localhost and over HTTPS, and it stays true behind a proxy.
 * Without it, an Origin other than the Host is either another site or a proxy that rewrote the Host.
 */
function originOf(headers: IncomingHttpHeaders): "own" | "foreign" | "unclear" {
  const site = headers["sec-fetch-site"];
  if (site !== undefined) return site === "same-origin" || site === "none" ? "own" : "foreign";
  const isOwn = headers.origin === undefined || headers.origin.split("://")[1] === headers.host;
  return isOwn ? "own" : "unclear";
}

function namedTokens({ headers }: IncomingMessage, query: URLSearchParams): string[] {
  const inHeader = /^(?:bearer|token) +(.+)$/i.exec(headers.authorization ?? "")?.slice(1) ?? [];
  return [...query.getAll("token").map(tokenIn), ...inHeader];
}

/** Decides which requests are answered. docs/launcher.md has the rules. */
export class Access {
  /** Null if none is asked for. */
  readonly token: string | null;
  readonly #auth: Auth;
  readonly #loopbackName: string | null;
  readonly #tickets = new Set<string>();

  /** `loopbackName` is the --host, or null if the launcher listens on more than loopback. */
  constructor(auth: Auth, loopbackName: string | null) {
    const chosen = process.env[TOKEN_VARIABLE]?.trim();
    this.token = auth === "off" ? null : chosen || randomBytes(24).toString("hex");
    this.#auth = auth;
    this.#loopbackName = loopbackName?.toLowerCase() ?? null;
  }

  /** A ticket stands for the token in one visit to the page, so a saved notebook gives nothing away. */
  addTicket(ticket: string): void {
    if (ticket) this.#tickets.add(ticket);
  }

  /** Throws a `Refusal` unless the request may be answered. */
  async check(request: IncomingMessage, query: URLSearchParams, target: Target): Promise<void> {
    const { headers, method, socket } = request;
    // Following a link to the page is the one thing that another origin may do.
    const isLink =
      target === "page" && method === "GET" && headers["sec-fetch-mode"] === "navigate";
    const origin = isLink ? "own" : originOf(headers);
    const otherOrigin = () => new Refusal(403, "This launcher does not answer other origins.");
    if (origin === "foreign") throw otherOrigin();
    if (this.#namesToken(request, query) || (target === "page" && this.#ticketIn(query))) return;

    // Browsers send the Origin for the page's scripts too.
    const isOriginSafe = origin === "own" || target === "asset";
    if (await this.#hasCookie(request)) {
      // The cookie also comes from other ports and sibling domains. Those cannot add a header
      // unless the launcher allows it by CORS, which it never does.
      if (isOriginSafe || headers[REQUEST_ID] !== undefined) return;
      throw otherOrigin();
    }

    // A site can point a name of its own at 127.0.0.1, and is then of the same origin (DNS
    // rebinding). The Host gives that away. Any port passes, since a tunnel may end on another.
    const { name } = hostOf(headers);
    const isHostSafe = isLoopbackName(name) || (this.#loopbackName ?? name) === name;
    if (this.token === null) {
      if (isHostSafe && isOriginSafe) return;
      throw new Refusal(
        403,
        "With --auth=off, this launcher answers no other origin, and on loopback no Host but " +
          "localhost. Behind a proxy, start it with --auth=always.",
      );
    }
    const named = namedTokens(request, query).length > 0;
    if (!isHostSafe || !isOriginSafe) throw new TokenNeeded(403, named);
    // A page that is open while the token changes must still be able to load a view's code.
    if (target === "asset") return;
    const isDirect =
      isLoopbackName(name) && !Object.keys(headers).some((key) => FORWARDING_HEADER.test(key));
    const uid = this.#auth === "auto" && isDirect ? await peerUid(socket) : undefined;
    if (uid === undefined || uid !== process.geteuid?.()) throw new TokenNeeded(401, named);
  }

  /**
   * The Set-Cookie header for a request that names the token, or spends a ticket. Send it only with
   * the page: the cookie has no Path, so the browser takes the page's folder, with whatever a proxy
   * put before it.
   */
  async cookieFor(request: IncomingMessage, query: URLSearchParams): Promise<string | undefined> {
    const ticket = this.#ticketIn(query);
    if (ticket) setTimeout(() => this.#tickets.delete(ticket), TICKET_GRACE_MS);
    else if (!this.#namesToken(request, query)) return undefined;
    const { headers, socket } = request;
    // Browsers share cookies between ports. Tunnels to two machines differ only in the Host's.
    const name = COOKIE_PREFIX + (hostOf(headers).port ?? socket.localPort);
    const secure = /^https\b/i.test(`${headers["x-forwarded-proto"]}`) ? "; Secure" : "";
    // In another site's frame, as in an editor's notebook, browsers keep only a cookie that is
    // confined to that site. Elsewhere, with Strict, a link from another site would arrive without it.
    const isFramed =
      headers["sec-fetch-dest"] === "iframe" && headers["sec-fetch-site"] === "cross-site";
    const reach = isFramed ? "None; Secure; Partitioned" : `Lax${secure}`;
    const attributes = `Max-Age=${COOKIE_DAYS * 86_400}; HttpOnly; SameSite=${reach}`;
    return `${name}=${await this.#cookieValue(socket)}; ${attributes}`;
  }

  /**
   * It outlasts a restart with the same token. A browser also sends it to other users' servers on
   * localhost, so it is valid only for the user who received it.
   */
  async #cookieValue(socket: Socket): Promise<string> {
    const holder = `cookie of ${(await peerUid(socket)) ?? "anyone"}`;
    return createHmac("sha256", this.token ?? "")
      .update(holder)
      .digest("hex");
  }

  #ticketIn(query: URLSearchParams): string | undefined {
    const given = query.get("token");
    return given ? [...this.#tickets].find((ticket) => isSameSecret(given, ticket)) : undefined;
  }

  #namesToken(request: IncomingMessage, query: URLSearchParams): boolean {
    const { token } = this;
    return token !== null && namedTokens(request, query).some((one) => isSameSecret(one, token));
  }

  async #hasCookie({ headers, socket }: IncomingMessage): Promise<boolean> {
    if (this.token === null || !headers.cookie?.includes(COOKIE_PREFIX)) return false;
    const wanted = await this.#cookieValue(socket);
    return headers.cookie.split(";").some((cookie) => {
      const [name = "", value = ""] = cookie.trim().split("=");
      return name.startsWith(COOKIE_PREFIX) && isSameSecret(value, wanted);
    });
  }
}
