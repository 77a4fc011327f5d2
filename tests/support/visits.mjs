// For tests that go to other addresses than the site's, where failed requests are expected.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from "vitest";
import { makeFolder } from "./records.mjs";
import { launchChromium } from "./site.mjs";
import { serveFolder } from "./static-host.mjs";

export const fileAddress = (path) => pathToFileURL(resolve(path)).href;

export const SINGLE_FILE = fileAddress("dist/tensorloupe.html");

/** As `serveFolder`, for the current test. */
export async function host(folder, habits) {
  const served = await serveFolder(folder, habits);
  onTestFinished(served.close);
  return served;
}

/** Returns a function that opens an address. A test fails if its page throws or breaks its policy. */
export function useVisits() {
  let browser;
  const faults = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async (address, options = {}) => {
    const viewport = { width: 1400, height: 900 };
    const context = await browser.newContext({ viewport, serviceWorkers: "block", ...options });
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (message) => {
      if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
    });
    const page = await context.newPage();
    await page.goto(address);
    return page;
  };
}

export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Presses Save in the dialog, opening that if need be, and returns the path of the file. */
export async function saveAsHtml(page) {
  if ((await page.getByRole("dialog").count()) === 0) await click(page, "Save as HTML");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save")]);
  const path = join(makeFolder({}), download.suggestedFilename());
  await download.saveAs(path);
  return path;
}
