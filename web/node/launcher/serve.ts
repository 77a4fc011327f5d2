import type { RequestListener } from "node:http";
import { hostname } from "node:os";
import { createInterface } from "node:readline";
import { version } from "../../../package.json";
import { counted } from "../../engine/format.ts";
import { TOKEN_CHALLENGE } from "../../engine/launcher-wire.ts";
import { describeProblem, messageOf } from "../../engine/problem.ts";
import { SITE } from "../core.ts";
import { warn, writeLines } from "../terminal.ts";
import { Access, TokenNeeded } from "./access.ts";
import { assetRoutes } from "./assets.ts";
import { type Exchange, Refusal, send } from "./http.ts";
import { addressesOf, isLoopback, listen } from "./listen.ts";
import type { ServeOptions } from "./options.ts";
import { pageRoutes } from "./page-routes.ts";
import { ServedFolder } from "./served-folder.ts";
import { OLD_PAGES, tensorboardRoutes } from "./tensorboard-routes.ts";
import { threadPool } from "./threads.ts";
import { sendTokenPage } from "./token-page.ts";

const PAGES = ["/", "/index.html"];
const LEAD_TO_PAGE = new Set(["", ...PAGES, ...OLD_PAGES]);
const MOST_PROBLEMS_PRINTED = 10;

const COMMON_HEADERS = {
  "Cache-Control": "no-store",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

type Routes = ReadonlyMap<string, (exchange: Exchange) => Promise<void>>;
type Site = { get: Routes; post: Routes; assets: Routes; prefix: string; access: Access };

const isBrowsing = ({ request }: Exchange) =>
  request.method === "GET" && (request.headers.accept ?? "").includes("text/html");

async function route(exchange: Exchange, { get, post, assets, prefix, access }: Site) {
  const { request, response } = exchange;
  const [, whole = "", search] = /^([^?]*)(.*)$/.exec(request.url ?? "") ?? [];
  const query = new URLSearchParams(search);
  const path = whole.startsWith(prefix) ? whole.slice(prefix.length) : whole;
  const target = LEAD_TO_PAGE.has(path) ? "page" : assets.has(path) ? "asset" : "data";
  await access.check(request, query, target);
  const answer = whole.startsWith(prefix) && (get.get(path) ?? post.get(path));
  // A service worker would outlive the launcher, and stand in for whatever uses its port next.
  if (!answer || request.headers["service-worker"]) {
    throw new Refusal(404, `There is nothing here. The page is at ${prefix}/.`);
  }
  const methods = get.has(path) ? ["GET", "HEAD"] : ["POST"];
  if (!methods.includes(request.method ?? "")) {
    response.setHeader("Allow", methods.join(", "));
    throw new Refusal(405, `This takes ${methods.join(" or ")}.`);
  }
  if (PAGES.includes(path)) {
    const cookie = await access.cookieFor(request, query);
    if (cookie) response.setHeader("Set-Cookie", cookie);
    // The page never sees the token, so no link, saved page or Referer can hold it. The address is
    // relative, for a proxy's sake, and the browser carries the fragment over.
    if (query.has("token") && isBrowsing(exchange)) {
      query.delete("token");
      return send(exchange, 302, { Location: query.size > 0 ? `./?${query}` : "./" });
    }
  }
  await answer(exchange);
}

const listenerFor =
  (site: Site): RequestListener =>
  (request, response) => {
    for (const [name, value] of Object.entries(COMMON_HEADERS)) response.setHeader(name, value);
    const exchange = { request, response };
    route(exchange, site).catch((error) => {
      if (response.headersSent || response.destroyed) return void response.destroy();
      response.removeHeader("Content-Encoding");
      if (error instanceof TokenNeeded) {
        response.setHeader("WWW-Authenticate", TOKEN_CHALLENGE);
        if (isBrowsing(exchange)) return sendTokenPage(exchange, error);
      }
      const status = error instanceof Refusal ? error.status : 500;
      const headers = { "Content-Type": "text/plain; charset=utf-8", Connection: "close" };
      send(exchange, status, headers, `${messageOf(error)}\n`);
    });
  };

async function reportFirstScan(folder: ServedFolder): Promise<void> {
  await folder.refresh(0);
  const problems = [...folder.problems, ...folder.states.flatMap((state) => state.problems)];
  for (const problem of problems.slice(0, MOST_PROBLEMS_PRINTED)) warn(describeProblem(problem));
  const unprinted = problems.length - MOST_PROBLEMS_PRINTED;
  if (unprinted > 0) warn(`The page lists ${counted(unprinted, "more notice")}.`);
}

/** For python/tensorloupe/notebook.py. Each line of input is a ticket, and its end is the kernel's. */
function followKernel(access: Access): void {
  createInterface(process.stdin)
    .on("line", (ticket) => access.addTicket(ticket))
    .on("close", () => process.exit(0));
}

/** Resolves once it listens. The process then lives until it is told to end. */
export async function serve(options: ServeOptions): Promise<void> {
  const { host, prefix } = options;
  const folder = new ServedFolder(await threadPool(options.threads), options);
  const assets = await assetRoutes(SITE, options.launch);
  const addresses = await addressesOf(host);
  const isLocal = addresses.every((address) => isLoopback(address ?? ""));
  const access = new Access(options.auth, isLocal ? host : null);
  const site = {
    get: new Map([...assets, ...tensorboardRoutes(folder, options)]),
    post: pageRoutes(folder),
    assets,
    prefix,
    access,
  };
  const port = await listen(addresses, options.port, listenerFor(site));
  // There is nothing to save. As process 1 of a container it would otherwise ignore these.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
  if (process.env.TENSORLOUPE_NOTEBOOK) followKernel(access);

  const name = host === null || /^[0.:]+$/.test(host) ? hostname() : host;
  const address = `http://${name.includes(":") ? `[${name}]` : name}:${port}${prefix}/`;
  const { token } = access;
  const query = token === null ? "" : `?${new URLSearchParams({ token })}`;
  await writeLines([`Tensorloupe ${version} at ${address}${query} (Ctrl+C ends it)`]);
  if (isLocal) {
    warn(`From another machine: ssh -L ${port}:${name}:${port} ${hostname()}, or use --bind_all.`);
  }
  if (token === null) {
    warn("Whoever can reach this port can see these logs, and the source code in any dump.");
  } else if (!isLocal) {
    warn("The token and the logs travel unencrypted. On a network that others share, use ssh -L.");
  }
  reportFirstScan(folder).catch((error) => warn(`Unexpected failure: ${messageOf(error)}`));
}
