import { once } from "node:events";
import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startProxy } from "../support/launcher.mjs";
import { startCell } from "../support/notebook.mjs";
import { event, makeRuns } from "../support/records.mjs";
import { launchChromium } from "../support/site.mjs";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

const someLogs = () => makeRuns({ run: event.scalars("loss", 0, 9, (step) => step) });

async function newPage() {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const chart = page.frameLocator("iframe").getByRole("tab", { name: "Scalars" });
  return { page, chart };
}

test("a cell goes through Jupyter's proxy, and still opens when its ticket is spent", async () => {
  const { launcher, html } = await startCell(someLogs());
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
  const { html } = await startCell(someLogs());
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
