// Opens the example in WebKitGTK, which is Safari's engine, and visits every tab. Needs
// `npm run build`, and Linux. A folder as its argument gets a picture of each tab.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { systemProgram } from "../scripts/setup/installers.mjs";
import { main } from "../scripts/setup/shell.mjs";
import { serveFolder } from "./support/static-host.mjs";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Tries until `attempt` no longer throws. */
async function eventually(attempt) {
  for (const deadline = Date.now() + 90_000; ; await sleep(200)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Starts the browser. Returns a function that sends it a WebDriver command. */
async function openSession(port) {
  async function send(method, path, body) {
    const address = `http://127.0.0.1:${port}${path}`;
    const response = await fetch(address, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    assert.ok(response.ok, `${path}: ${value?.message}`);
    return value;
  }
  await eventually(() => send("GET", "/status"));
  const { sessionId, capabilities } = await send("POST", "/session", { capabilities: {} });
  console.log(`WebKitGTK ${capabilities.browserVersion}`);
  return (method, path, body) => send(method, `/session/${sessionId}${path}`, body);
}

async function walk(send, site, pictures) {
  const evaluate = (action, ...args) =>
    send("POST", "/execute/sync", { script: `return (${action})(...arguments)`, args });
  const textsOf = (selector) =>
    evaluate((all) => [...document.querySelectorAll(all)].map((one) => one.textContent), selector);
  const click = (selector, text) =>
    evaluate(
      (all, wanted) =>
        [...document.querySelectorAll(all)].find((one) => one.textContent.includes(wanted)).click(),
      selector,
      text,
    );
  const untilReady = () =>
    eventually(async () =>
      assert.equal(await evaluate(() => document.documentElement.dataset.state), "ready"),
    );

  await send("POST", "/window/rect", { width: 1400, height: 900 });
  await send("POST", "/url", { url: site.address });
  await evaluate(() => {
    globalThis.faults = [];
    addEventListener("error", ({ message }) => {
      // This one is no exception. It says that a size will be reported in the next frame.
      if (!message.startsWith("ResizeObserver loop")) faults.push(message);
    });
    addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
  });
  await eventually(() => click("button", "Try an example"));
  await untilReady();
  const tabs = await textsOf("header [role=tab]");
  assert.deepEqual(
    Object.keys(SIGNS).filter((tab) => !tabs.includes(tab)),
    [],
  );
  for (const tab of tabs) {
    await click("header [role=tab]", tab);
    await eventually(async () => assert.match((await textsOf("main"))[0], SIGNS[tab] ?? /\w/));
    if (tab === "Scalars")
      await eventually(async () => assert.ok(await evaluate(hasDrawnInColour)));
    if (pictures) {
      await sleep(1500);
      writeFileSync(join(pictures, `${tab}.png`), await send("GET", "/screenshot"), "base64");
    }
  }
  assert.deepEqual(await evaluate(() => faults), []);

  // An address is fetched by a worker of its own.
  const files = JSON.parse(readFileSync("public/example/files.json", "utf8"));
  const log = files.find(({ path }) => path.includes("tfevents"));
  await send("POST", "/url", { url: `${site.address}?url=example/${log.path}` });
  await untilReady();
  console.log(`The example opens, in ${tabs.length} tabs, and so does an address.`);
}

/** What a tab must come to show. */
const SIGNS = {
  Scalars: /NaN at step \d+/,
  Debugger: /train\.py:\d+/,
  Checkpoints: /bfloat16/,
  Profile: /waits for the data loader/,
};

function hasDrawnInColour() {
  const canvas = document.querySelector("main canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.some((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 80);
}

await main(async () => {
  const purpose = "for the test in WebKit";
  const webDriver = systemProgram(["WebKitWebDriver"], "webkit2gtk-driver", purpose);
  systemProgram(["xauth"], "xauth", purpose);
  const withScreen = systemProgram(["xvfb-run"], "xvfb", purpose);
  const [site, port] = await Promise.all([serveFolder("dist/site"), freePort()]);
  const args = ["-a", "-s", "-screen 0 1400x900x24", webDriver, `--port=${port}`];
  const driver = spawn(withScreen, args, { stdio: "ignore", detached: true });
  try {
    await walk(await openSession(port), site, process.argv[2]);
  } finally {
    process.kill(-driver.pid); // The screen, the driver and the browser are one group.
    site.close();
  }
});
