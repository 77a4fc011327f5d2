import { launchChromium, untilState } from "../support/site.mjs";

/** Runs in the page, before its own code. Notes when things happen, by the page's clock. */
function watch() {
  const times = {};
  window.benchTimes = times;
  addEventListener("change", () => Object.assign(times, { chosen: performance.now() }), true);
  new MutationObserver(() => {
    if (document.documentElement.dataset.state === "ready") times.ready ??= performance.now();
  }).observe(document, { subtree: true, attributeFilter: ["data-state"] });

  // The verdict's time runs from asking the worker to its reply. So it includes building the
  // indexes, and any query that is ahead of it.
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message, ...rest) {
    if (message.method === "ask" && message.args[0] === "dump.why") {
      const asked = performance.now();
      this.addEventListener("message", ({ data }) => {
        if (data.id === message.id) times.verdict = performance.now() - asked;
      });
    }
    return post.call(this, message, ...rest);
  };
}

/** Milliseconds from choosing the folder to `ready` in a fresh Chromium, which must then show `expected`. */
export async function timePage(site, folder, ...expected) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addInitScript(watch);
    await page.goto(site.address, { waitUntil: "networkidle" });
    await page.setInputFiles("input[webkitdirectory]", folder);
    await untilState(page, "ready");
    for (const text of expected) await page.getByText(text).first().waitFor();
    const { chosen, ready, verdict } = await page.evaluate(() => window.benchTimes);
    return { load: ready - chosen, verdict };
  } finally {
    await browser.close();
  }
}
