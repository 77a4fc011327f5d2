// Measures the built page from outside, each time in a fresh Chromium.
import { drop, launchChromium } from "../support/site.mjs";
import { peakBytesOf } from "./command.mjs";

/** Runs in the page, before its own code. Notes what happens, by the page's clock. */
function watch() {
  const seen = { calls: [], longTasks: [], unanswered: 0 };
  window.seen = seen;
  for (const type of ["change", "drop"]) {
    addEventListener(type, () => (seen.chosen ??= performance.now()), true);
  }
  let announce;
  window.untilReady = new Promise((resolve) => {
    announce = resolve;
  });
  new MutationObserver(() => {
    if (["ready", "error"].includes(document.documentElement.dataset.state)) {
      seen.ready ??= performance.now();
      announce();
    }
    // A canvas gets its width as it is drawn.
    if (
      !seen.firstShown &&
      document.querySelector(".line-chart canvas[width], .record-op, .timeline-track canvas[width]")
    ) {
      seen.firstShown = performance.now();
    }
  }).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["data-state", "width"],
  });
  new PerformanceObserver((tasks) => {
    for (const { startTime, duration } of tasks.getEntries())
      seen.longTasks.push({ startTime, duration });
  }).observe({ type: "longtask" });

  // A call's time runs from posting it to its reply, so it includes any that are ahead of it.
  const waiting = new Map();
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message, ...rest) {
    if (!waiting.has(this)) {
      waiting.set(this, new Map());
      this.addEventListener("message", ({ data }) => {
        const call = ("result" in data || "problem" in data) && waiting.get(this).get(data.id);
        if (!call) return;
        seen.calls.push({ ...call, ms: performance.now() - call.asked });
        seen.unanswered--;
      });
    }
    for (const { id, method, args } of Array.isArray(message) ? message : []) {
      const name = method === "ask" ? args[0] : method;
      seen.unanswered++;
      waiting.get(this).set(id, { name, asked: performance.now() });
    }
    return post.call(this, message, ...rest);
  };
}

/** Runs in a worker. The module keeps its memory to itself, but has to ask for more. */
function watchHeap() {
  const grow = WebAssembly.Memory.prototype.grow;
  WebAssembly.Memory.prototype.grow = function (pages) {
    self.heap = this;
    return grow.call(this, pages);
  };
}

const heapOf = (worker) => worker.evaluate(() => self.heap?.buffer.byteLength ?? 0);

export async function inFreshPage(site, use, address = "") {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ serviceWorkers: "block" });
    page.setDefaultTimeout(120_000);
    await page.addInitScript(watch);
    await page.goto(site.address + address, { waitUntil: "networkidle" });
    return await use(page, browser);
  } finally {
    await browser.close();
  }
}

export const seenBy = (page) => page.evaluate(() => window.seen);

/** Until the page has had no reply from a worker for half a second. */
const untilQuiet = (page) =>
  page.waitForFunction(
    () => {
      const { asked, ms } = window.seen.calls.at(-1);
      return window.seen.unanswered === 0 && performance.now() - asked - ms > 500;
    },
    null,
    { polling: 250 },
  );

/** Opens a folder, which must then show the `expected` texts. Times are from choosing it. */
export async function openFolder(page, folder, { expected = [], byDrop = false } = {}) {
  await Promise.all(page.workers().map((worker) => worker.evaluate(watchHeap)));
  await (byDrop ? drop(page, folder) : page.setInputFiles("input[webkitdirectory]", folder));
  await page.evaluate(() => window.untilReady); // Polling would take time from the load.
  for (const text of expected) await page.getByText(text).first().waitFor();
  await page.waitForFunction(() => window.seen.firstShown);
  await untilQuiet(page);
  const { chosen, ready, firstShown, calls, longTasks } = await seenBy(page);
  const endOf = (names) =>
    calls.reduce(
      (end, { name, asked, ms }) => (names.test(name) ? Math.max(end, asked + ms) : end),
      ready,
    );
  const judged = endOf(/^(training\.(findings|config)|run\.hparams)/);
  const duringLoad = longTasks.filter(({ startTime }) => startTime >= chosen && startTime < judged);
  return {
    load: ready - chosen,
    judged: judged - chosen,
    firstShown: firstShown - chosen,
    longestTask: Math.max(0, ...duringLoad.map((task) => task.duration)),
    verdict: calls.find((call) => call.name === "dump.why")?.ms,
    heapBytes: Math.max(...(await Promise.all(page.workers().map(heapOf)))),
  };
}

export const timePage = (site, folder, ...expected) =>
  inFreshPage(site, (page) => openFolder(page, folder, { expected }));

async function processesOf(browser) {
  const session = await browser.newBrowserCDPSession();
  return (await session.send("SystemInfo.getProcessInfo")).processInfo;
}

/** The highest resident size so far of the page's process, which holds its workers. */
export async function peakPageBytes(browser) {
  const renderers = (await processesOf(browser)).filter(({ type }) => type === "renderer");
  return Math.max(...renderers.map(({ id }) => peakBytesOf(id)));
}

/** The processor time so far of all the browser's processes. */
export const browserCpuMs = async (browser) =>
  (await processesOf(browser)).reduce((sum, { cpuTime }) => sum + 1000 * cpuTime, 0);

/** Runs in a worker: the fastest way that Chromium has to read files, with nothing done to it. */
function readBare() {
  self.onmessage = async ({ data: files }) => {
    let buffer = new ArrayBuffer(4 << 20);
    if (files.length > 100) {
      const waiting = files.values();
      const lane = async () => {
        for (const file of waiting) await file.arrayBuffer();
      };
      await Promise.all(Array.from({ length: 32 }, lane));
      return postMessage(null);
    }
    for (const file of files) {
      const reader = file.stream().getReader({ mode: "byob" });
      for (let left = file.size; left > 0; ) {
        const { value } = await reader.read(new Uint8Array(buffer));
        left -= value.length;
        buffer = value.buffer;
      }
    }
    postMessage(null);
  };
}

export async function timeBareRead(folder) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.setContent("<input type=file webkitdirectory>");
    await page.evaluate((code) => {
      const worker = new Worker(URL.createObjectURL(new Blob([`(${code})()`])));
      window.timed = new Promise((resolve) => {
        document.querySelector("input").onchange = ({ target }) => {
          const start = performance.now();
          worker.onmessage = () => resolve(performance.now() - start);
          worker.postMessage([...target.files]);
        };
      });
    }, readBare.toString());
    await page.waitForTimeout(500); // As long as the page has to settle.
    await page.setInputFiles("input", folder);
    return { bare: await page.evaluate(() => window.timed) };
  } finally {
    await browser.close();
  }
}
