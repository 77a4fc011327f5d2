import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { expectLegend } from "../support/charts.mjs";
import { expectText, openView } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import { click, fileAddress, host, saveAsHtml, useVisits } from "../support/visits.mjs";

const visit = useVisits();
const verdict = (page) => expectText(page.getByRole("region", { name: "Verdict" }));
const versionOf = (page) => page.locator("meta[name=tensorloupe-offline]").getAttribute("content");
const cacheCount = (page) => page.evaluate(async () => (await caches.keys()).length);

async function visitAndKeep(site) {
  const page = await visit(site.address, { serviceWorkers: "allow" });
  await expect
    .poll(() => page.evaluate(() => navigator.serviceWorker.controller !== null))
    .toBe(true);
  return page;
}

function copyOfSite(change = (text) => text) {
  const folder = makeFolder({});
  cpSync(SITE, folder, { recursive: true });
  for (const name of ["index.html", "service-worker.js"])
    writeFileSync(join(folder, name), change(readFileSync(join(folder, name), "utf8")));
  return folder;
}

/** Another release, whose assets are in another folder, so that it shares no address with this. */
function nextRelease(version) {
  const folder = copyOfSite((text) =>
    text.replaceAll(version, "next").replace(/(["/])assets\/(?=\w)/g, "$1assets/next/"),
  );
  renameSync(join(folder, "assets"), join(folder, "next"));
  cpSync(join(folder, "next"), join(folder, "assets/next"), { recursive: true });
  return folder;
}

test("after one visit everything works with the server gone", async () => {
  const site = await host(SITE);
  const page = await visitAndKeep(site);
  site.close();
  await page.goto(`${site.address}?from=bookmark#v=1`);
  await click(page, "Try an example");
  await verdict(page).toContain("exp at train.py:78");
  await verdict(await visit(fileAddress(await saveAsHtml(page)))).toContain("exp at train.py:78");
  await drop(page, "tests/fixtures/logs/torch");
  await openView(page, "Images");
  await page.locator("main img").first().waitFor();
});

test("a new release is taken whole or not at all, and an open tab keeps its own", async () => {
  const site = await host(SITE);
  const old = await visitAndKeep(site);
  const version = await versionOf(old);
  const update = () =>
    old.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      while (!/activated|redundant/.test(installing.state))
        await new Promise((changed) => installing.addEventListener("statechange", changed));
      return installing.state;
    });

  site.folder = nextRelease(version);
  const view = readdirSync(join(SITE, "assets")).find((name) => /^scalars-view.*js$/.test(name));
  writeFileSync(join(site.folder, "assets/next", view), "// Half uploaded.");
  expect(await update()).toBe("redundant");
  expect(await cacheCount(old)).toBe(1);

  site.folder = nextRelease(version);
  expect(await update()).toBe("activated");
  site.close();
  const fresh = await old.context().newPage();
  await fresh.goto(site.address);
  expect(await versionOf(fresh)).toBe("next");
  for (const page of [fresh, old]) {
    await page.bringToFront();
    await drop(page, makeRuns({ run: event.scalar("loss", 0, 1) }));
    await expectLegend(page, "loss").toBe("run 1 1 1 1");
  }

  await click(old, "Reload to update");
  await expect.poll(() => versionOf(old)).toBe("next");
  await old.reload();
  await expect.poll(() => cacheCount(old)).toBe(1);
});

test("the copy gives way when something else takes the site's address", async () => {
  const site = await host(SITE);
  const page = await visitAndKeep(site);
  site.folder = makeFolder({ "index.html": "<h1>Another site</h1>" });
  await page.reload();
  await click(page, "Reload to update");
  await expectText(page.locator("h1")).toBe("Another site");
});

test("the first screen needs only a few files", async () => {
  const site = await host(SITE);
  await untilState(await visit(site.address), "empty");
  const heavy = site.requests.filter(({ path }) =>
    /view|example|tensorloupe-|address|save/.test(path),
  );
  expect(heavy).toEqual([]);
});

/** A private window neither installs apps nor keeps handles. */
async function pageWithProfile() {
  const context = await chromium.launchPersistentContext(makeFolder({}), {
    executablePath: process.env.CHROMIUM,
  });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  await page.goto((await host(SITE)).address);
  return page;
}

test("Chromium finds the site installable", async () => {
  const page = await pageWithProfile();
  const session = await page.context().newCDPSession(page);
  const { url, errors } = await session.send("Page.getAppManifest");
  expect([url, errors]).toEqual([`${page.url()}manifest.webmanifest`, []]);
  expect(await session.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
});

test("a dropped folder is listed once as recent, reopens with a click, and can be forgotten", async () => {
  const page = await pageWithProfile();
  const dropper = await page.context().newPage();
  await dropper.goto(page.url());
  const folder = makeRuns({
    run: event.scalar("loss", 0, 1),
    "12:00:00": event.scalar("loss", 0, 2),
  });
  const recent = page.getByRole("region", { name: "Recent folders" }).getByRole("listitem");
  for (let times = 0; times < 2; times++) await drop(dropper, folder);
  await expectLegend(dropper, "loss").toBe("12:00:00 2 2 2 1 | run 1 1 1 1");

  // No test can press the browser's own prompt, which does not come while the first tab is open.
  await page.bringToFront();
  await page.reload();
  await expectText(recent).toMatch(/^logs [\d: -]+$/);
  await recent.getByRole("button").first().click();
  await expectLegend(page, "loss").toBe("run 1 1 1 1");
  await click(page, "1 notice");
  await expectText(page.locator("#notices")).toContain(`12:00:00/${EVENT_FILE}: is left out`);

  await page.reload();
  await page.evaluate("FileSystemHandle.prototype.requestPermission = async () => 'denied'; 0");
  await recent.getByRole("button").first().click();
  await expectText(page.getByRole("alert")).toContain("logs: the browser was not allowed to read");
  await click(page, "Forget logs");
  await recent.waitFor({ state: "detached" });
});
