// The built page. A request can only name what was in its folder at the start.
import { readdir, readFile, stat } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { LAUNCH_TAG, type Launch } from "../../engine/launcher-wire.ts";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { type Exchange, send, takesGzip } from "./http.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".wasm": "application/wasm",
};

const escaped = (text: string) => text.replace(/[&<>"]/g, (one) => `&#${one.charCodeAt(0)};`);

/** Marks the page as launched. It cannot work without its launcher, so it is not installable. */
function launchedPage(html: string, launch: Launch): string {
  const tag = `<meta name="${LAUNCH_TAG}" content="${escaped(JSON.stringify(launch))}" />`;
  const title = launch.window_title;
  return html
    .replace(/<link rel="manifest"[^>]*>/, "")
    .replace(
      /<title>.*?<\/title>/,
      (own) => tag + (title ? `<title>${escaped(title)}</title>` : own),
    );
}

function routeTo(path: string, plain: Buffer) {
  let packed: Promise<Buffer> | undefined;
  const headers = {
    "Content-Type": TYPES[extname(path)] ?? "application/octet-stream",
    Vary: "Accept-Encoding",
    // These names hold a hash of the content.
    ...(path.startsWith("/assets/") && { "Cache-Control": "private, max-age=31536000, immutable" }),
  };
  return async (exchange: Exchange) => {
    if (!takesGzip(exchange)) return send(exchange, 200, headers, plain);
    packed ??= promisify(gzip)(plain);
    send(exchange, 200, { ...headers, "Content-Encoding": "gzip" }, await packed);
  };
}

/** Reads them all at once, so that an upgrade beneath a running launcher mixes nothing up. */
export async function assetRoutes(site: string, launch: Launch) {
  const routes = new Map<string, (exchange: Exchange) => Promise<void>>();
  for (const name of await readdir(site, { recursive: true }).catch(() => [])) {
    if (!(await stat(join(site, name))).isFile()) continue;
    const path = `/${name.split(sep).join("/")}`;
    const bytes = await readFile(join(site, name));
    const isPage = path === "/index.html";
    routes.set(path, routeTo(path, isPage ? Buffer.from(launchedPage(`${bytes}`, launch)) : bytes));
  }
  const page = routes.get("/index.html");
  if (page) return routes.set("/", page);
  throw new ProblemError(makeProblem("no_page", site, "holds no page. Run npm run build."));
}
