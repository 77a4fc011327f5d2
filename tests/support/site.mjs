// The built page in Chromium, served as a plain static host would: under a subpath, with no
// special headers.
import { resolve } from "node:path";
import { chromium } from "playwright-core";
import { serveFolder } from "./static-host.mjs";

export const SITE = resolve(import.meta.dirname, "../../dist/site");

export const serveSite = () => serveFolder(SITE);

export function launchChromium(args = []) {
  const executablePath = process.env.HEADLESS_SHELL ?? process.env.CHROMIUM;
  if (!executablePath) throw new Error("Run this through npm test, or set CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-quic", ...args] });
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
