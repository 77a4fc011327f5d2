import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { drop, launchChromium, serveSite, untilState } from "./site.mjs";

/**
 * Call this at the top of a test file. It returns a function that opens the built page and drops
 * any paths on it. Every test fails if its page throws, logs an error or asks another origin.
 */
export function usePages() {
  let site;
  let browser;
  let faults = [];
  beforeAll(async () => {
    [site, browser] = await Promise.all([serveSite(), launchChromium()]);
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    const found = faults;
    faults = [];
    expect(found).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    site?.close();
  });

  return async (paths = [], { fragment = "", ...options } = {}) => {
    const context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
      serviceWorkers: "block", // Or every test would fetch the whole site.
      ...options,
    });
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(site.address) && !url.startsWith("blob:")) faults.push(`request: ${url}`);
    });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    await page.goto(site.address + fragment);
    if (paths.length > 0) {
      await drop(page, ...paths);
      await untilState(page, "ready");
    }
    return page;
  };
}

/** Retries an assertion on an element's text, with its white space folded. */
export function expectText(locator) {
  return expect.poll(async () =>
    (await locator.allInnerTexts()).join(" | ").replace(/\s+/g, " ").trim(),
  );
}

export const openView = (page, name) => page.getByRole("tab", { name, exact: true }).click();
