// The built page in Chromium, served as a plain static host would: under a subpath, with no
// special headers.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, resolve } from "node:path";
import { chromium } from "playwright-core";

const SITE = resolve(import.meta.dirname, "../../dist/site");
const SUBPATH = "/some/sub/path/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export async function serveSite() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const file = join(SITE, pathname.slice(SUBPATH.length) || "index.html");
    const body = pathname.startsWith(SUBPATH) && (await readFile(file).catch(() => null));
    response.writeHead(body ? 200 : 404, {
      "Content-Type": TYPES[extname(file)] ?? "application/octet-stream",
    });
    response.end(body || "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    address: `http://127.0.0.1:${server.address().port}${SUBPATH}`,
    close: () => server.close(),
  };
}

export function launchChromium() {
  if (!process.env.CHROMIUM) throw new Error("Run this through npm test, or set CHROMIUM.");
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
}

/** Drags real files or folders onto the page, as a mouse would. */
export async function drop(page, ...paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths.map((path) => resolve(path)), dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  }
}

export function untilState(page, state) {
  return page.waitForSelector(`html[data-state=${state}]`, { state: "attached", timeout: 90_000 });
}
