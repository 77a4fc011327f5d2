// A static host on loopback, with the habits that real ones have.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const SUBPATH = "/some/sub/path/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/**
 * The result's `folder` and `habits` may be changed while it serves. The habits:
 * - `ranges`: honours Range;
 * - `gzip`: compresses every answer, and serves ranges of the compressed bytes;
 * - `cors`: lets any origin read, but shows it no further header;
 * - `intercept(path, response, body)`: returns true if it has answered.
 */
export async function serveFolder(folder, habits = {}) {
  const host = { folder, habits, requests: [] };
  const server = createServer(async (request, response) => {
    const { ranges, gzip, cors, intercept } = host.habits;
    const { pathname } = new URL(request.url, "http://localhost");
    const path = decodeURIComponent(pathname.slice(SUBPATH.length)).replace(
      /(^|\/)$/,
      "$1index.html",
    );
    host.requests.push({ path, range: request.headers.range });
    const found =
      pathname.startsWith(SUBPATH) && (await readFile(join(host.folder, path)).catch(() => null));
    let body = found ? (gzip ? gzipSync(found, { level: 1 }) : found) : Buffer.alloc(0);
    response.statusCode = found ? 200 : 404;
    response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream");
    if (cors) response.setHeader("Access-Control-Allow-Origin", "*");
    if (found && gzip) response.setHeader("Content-Encoding", "gzip");
    const range = found && ranges && request.headers.range?.match(/^bytes=(\d+)-(\d*)$/);
    if (range) {
      const first = Number(range[1]);
      const last = Math.min(Number(range[2] || Infinity), body.length - 1);
      response.statusCode = first > last ? 416 : 206;
      response.setHeader(
        "Content-Range",
        `bytes ${first > last ? "*" : `${first}-${last}`}/${body.length}`,
      );
      body = body.subarray(first, last + 1);
    }
    response.setHeader("Content-Length", body.length);
    if (!intercept?.(path, response, body)) response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return Object.assign(host, {
    address: `http://127.0.0.1:${server.address().port}${SUBPATH}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}
