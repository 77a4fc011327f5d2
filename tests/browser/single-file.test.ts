import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import puppeteer from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { expectLegend } from "../support/charts.mjs";
import { expectText, openView } from "../support/page.mjs";
import { EVENT_FILE, event, makeRuns } from "../support/records.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import {
  click,
  fileAddress,
  host,
  SINGLE_FILE,
  saveAsHtml,
  useVisits,
} from "../support/visits.mjs";

const visit = useVisits();
const DUMP = "tests/fixtures/dumps/gradient";

// A quick link leaves the WebAssembly unoptimised.
test.skipIf(process.env.TENSORLOUPE_QUICK_LINK)("it is under 1.6 MB gzipped", () => {
  expect(gzipSync(readFileSync("dist/tensorloupe.html")).length).toBeLessThan(1.6e6);
});

test("from file:// it opens dropped folders and the example, shows every view and asks for nothing", async () => {
  const page = await visit(SINGLE_FILE);
  const requests = [];
  page.on(
    "request",
    (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()),
  );
  await expectText(page.locator("main")).toContain("names that Windows would not allow");
  await click(page, "Try an example");
  await expectText(page.getByRole("region", { name: "Verdict" })).toContain("exp at train.py:78");
  await drop(page, "tests/fixtures/logs");
  await page.getByRole("tab", { name: "Images" }).waitFor();
  await untilState(page, "ready");
  for (const name of await page.getByRole("tab").allInnerTexts()) {
    await openView(page, name);
    await expectText(page.getByRole("tabpanel", { name })).toMatch(/\w/);
  }
  await openView(page, "Images");
  await expect
    .poll(() =>
      page
        .locator("main img")
        .first()
        .evaluate((img) => img.naturalWidth),
    )
    .toBeGreaterThan(0);
  expect(requests).toEqual([]);
  const policy = await page
    .locator("meta[http-equiv=Content-Security-Policy]")
    .getAttribute("content");
  expect(policy).toMatch(/^default-src 'none'/);
  expect(policy).not.toMatch(/'unsafe-|connect-src|'self'|\*/);
});

test("a folder that is dropped on it is followed", async () => {
  const folder = makeRuns({ run: event.scalar("loss", 0, 1) });
  const page = await visit(`${SINGLE_FILE}#reload_interval=0.2`);
  await drop(page, folder);
  await expectLegend(page, "loss").toBe("run 1 1 1 1");
  appendFileSync(join(folder, "run", EVENT_FILE), event.scalar("loss", 1, 3));
  await expectLegend(page, "loss").toBe("run 3 1 3 2");
});

test("a dropped folder whose runs the browser hides is named in a notice", async () => {
  const point = event.scalar("loss", 0, 1);
  const page = await visit(SINGLE_FILE);
  await drop(page, makeRuns({ run: point, "monday/12:00:00": point }));
  await click(page, "1 notice");
  await expectText(page.locator("#notices")).toMatch(/monday: looks empty.*Choose folder finds/);
});

test("it says that it fetches no address", async () => {
  const data = await host(SITE, { cors: true });
  const page = await visit(`${SINGLE_FILE}?url=${data.address}logs.zip`);
  await expectText(page.getByRole("alert")).toContain("the single file makes no requests");
  expect(data.requests).toEqual([]);
});

test("Firefox opens it from file://, and a saved file, and an address on the site", async () => {
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    // Puppeteer turns this off, and a page that is broken from file:// would then pass.
    extraPrefsFirefox: { "security.fileuri.strict_origin_policy": true },
    timeout: 120_000,
  });
  onTestFinished(() => firefox.close());
  const page = await firefox.newPage();
  const expectPage = () => expect.poll(() => page.evaluate("document.body.innerText"));
  await page.goto(SINGLE_FILE);
  const input = await page.waitForSelector("input[type=file][multiple]");
  await input.uploadFile(...readdirSync(DUMP).map((name) => resolve(DUMP, name)));
  await expectPage().toMatch(/gradient\s+of\s+Sqrt\s+at\s+gradient.py:15/);

  const saver = await visit(SINGLE_FILE);
  await click(saver, "Try an example");
  await untilState(saver, "ready");
  await page.goto(fileAddress(await saveAsHtml(saver)));
  await expectPage().toMatch(/exp\s+at\s+train.py:78/);

  const logs = makeRuns({ run: event.scalars("loss", 1, 9000, (step) => step) });
  const site = await host(SITE);
  for (const gzip of [false, true]) {
    const data = await host(logs, { ranges: true, cors: true, gzip });
    await page.goto(`${site.address}?url=${data.address}run/${EVENT_FILE}`);
    await (await page.waitForSelector("dialog .primary")).click();
    await expectPage().toMatch(/run\s+9000\s+1\s+9000\s+9,000/);
  }
});
