import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startLauncher, startProxy } from "../support/launcher.mjs";
import { event, makeRuns } from "../support/records.mjs";
import { launchChromium } from "../support/site.mjs";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** A launcher as `%tensorloupe` starts it, and its cell's output. */
async function startCell() {
  const logs = makeRuns({ run: event.scalars("loss", 0, 9, (step) => step) });
  const launcher = await startLauncher([logs, "--auth=always"], { TENSORLOUPE_NOTEBOOK: "1" });
  launcher.stdin.write("once\n");
  const html = `<body data-base-url="/user/me/">
    <tensorloupe-frame data-address="${launcher.address}" data-ticket="once" data-height="600">
    </tensorloupe-frame><script>${readFileSync("python/tensorloupe/frame.js")}</script>`;
  return { launcher, html };
}

async function newPage() {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const chart = page.frameLocator("iframe").getByRole("tab", { name: "Scalars" });
  return { page, chart };
}

test("a cell goes through Jupyter's proxy, and still opens when its ticket is spent", async () => {
  const { launcher, html } = await startCell();
  const prefix = `/user/me/proxy/${launcher.port}`;
  const notebook = `http://localhost:${await startProxy(launcher.port, { prefix, keepsHost: true })}/lab`;
  const { page, chart } = await newPage();
  await page.route(notebook, (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(notebook);
  await chart.waitFor();
  expect(await page.getByRole("link").getAttribute("href")).toBe(
    new URL(`${prefix}/`, notebook).href,
  );

  const statusOfTicket = async () => (await launcher.get("/?token=once")).status;
  await expect.poll(statusOfTicket, { timeout: 30_000, interval: 500 }).toBe(401);
  await page.reload();
  await chart.waitFor();
});

test("without a proxy it goes to the port, also from another site", async () => {
  const { html } = await startCell();
  const editor = createServer(({ url }, response) =>
    response.writeHead(url === "/" ? 200 : 404, { "Content-Type": "text/html" }).end(html),
  );
  await once(editor.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void editor.close().closeAllConnections());
  const { page, chart } = await newPage();
  await page.goto(`http://editor.localhost:${editor.address().port}/`);
  await chart.waitFor();
  expect(await page.locator("tensorloupe-frame").innerText()).toContain("or forward port");
});
