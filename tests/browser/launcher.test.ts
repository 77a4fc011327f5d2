import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { expectLegend } from "../support/charts.mjs";
import { startLauncher, startProxy } from "../support/launcher.mjs";
import { expectText, openView } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { drop, launchChromium, serveSite, untilState } from "../support/site.mjs";

const ramp = (first, last, slope = 1) =>
  Buffer.concat(event.scalars("loss", first, last, (step) => step * slope));

let browser: Browser;
beforeAll(async () => {
  // Under this name a proxy on loopback is no secure origin, as one on a network is not.
  browser = await launchChromium([
    "--host-resolver-rules=MAP proxy.test 127.0.0.1",
    "--no-proxy-server",
  ]);
});
afterAll(() => browser?.close());

/** The test fails if the page throws or asks for anything outside `address`. */
async function open(address, fragment = "") {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  const requests = [];
  const faults = [];
  context.on("request", (request) => requests.push(request.url()));
  context.on("weberror", (error) => faults.push(error.error().stack));
  onTestFinished(async () => {
    await context.close();
    const strays = requests.filter((url) => !url.startsWith(address) && !url.startsWith("blob:"));
    expect([...faults, ...strays]).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(address + fragment);
  return { page, requests };
}

test("follows a job that starts late, grows and is restarted", async () => {
  const folder = join(makeFolder({}), "later");
  const { address } = await startLauncher([
    ...[
      "--logdir",
      folder,
      "--reload_interval=0.2",
      "--path_prefix=/tb",
      "--window_title=Night job",
    ],
  ]);
  const { page } = await open(address);
  await expectText(page.getByRole("status")).toMatch(/^Waiting for logs in later.*not exist yet/);
  await untilState(page, "empty");
  expect(await page.getByRole("alert").count()).toBe(0);
  mkdirSync(folder);
  await untilState(page, "error");
  await expectText(page.getByRole("status")).toMatch(/^Waiting for logs in later.*nothing to open/);
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await page.title()).toBe("Night job");

  const file = join(folder, "run", EVENT_FILE);
  mkdirSync(join(folder, "run"));
  writeFileSync(file, Buffer.concat([event.version(), event.start(0), ramp(0, 9)]));
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  appendFileSync(file, ramp(10, 19));
  await expectLegend(page, "loss").toBe("run 19 0 19 20");
  writeFileSync(`${file}.2`, Buffer.concat([event.version(), event.start(10), ramp(10, 12, -1)]));
  await expectLegend(page, "loss").toMatch(/^run .*-12 -12 9 13$/);

  await page.reload();
  await expectLegend(page, "loss").toMatch(/^run .*-12 -12 9 13$/);
  expect(await page.evaluate(() => navigator.serviceWorker.getRegistrations())).toEqual([]);
});

test("a lost connection is told, and the page goes on with the next launcher", async () => {
  const folder = makeRuns({ run: ramp(0, 9) });
  const first = await startLauncher([folder, "--reload_interval=0.2"]);
  const { page } = await open(first.address);
  await expectLegend(page, "loss").toBe("run 9 0 9 10");

  // The page is cut off first, so that it never knocks at a port that is not this test's.
  await page.route("**/engine/*", (route) => route.abort());
  await expectText(page.locator(".notices-panel")).toContain("connection to the launcher is lost");
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  await first.stop();
  appendFileSync(join(folder, "run", EVENT_FILE), ramp(10, 19));
  await startLauncher([folder, "--port", first.port]);
  await page.unrouteAll();
  await expectLegend(page, "loss").toBe("run 19 0 19 20");
  await expectText(page.getByRole("button", { name: /notice/ })).toBe("");
  await page.close();
});

/** The address without the settings that the page adds to it. */
const linkOf = (page) =>
  page.url().replace(/&(link|smoothing|clip|replaced|centre|band|pins)=[^&]*/g, "");

test("the token is asked for, leaves the address, and is asked for again after a restart", async () => {
  const folder = makeRuns({ run: ramp(0, 9) });
  const flags = [folder, "--auth=always", "--reload_interval=0.2"];
  const first = await startLauncher(flags);
  const view = "#v=1&view=Scalars&tags=loss";
  const { page } = await open(first.address, view);
  const enter = async (text) => {
    await page.getByLabel("Token", { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  };
  await expectText(page.getByRole("heading")).toBe("Tensorloupe needs its token");
  await enter("wrong");
  await expectText(page.getByRole("alert")).toContain("not the token");
  const referers = [];
  page.on("request", (request) => referers.push(request.headers().referer));
  await enter(first.printed);
  await expectLegend(page, "loss").toContain("run 9 ");
  expect(linkOf(page)).toBe(first.address + view);
  expect(await page.evaluate(() => document.cookie + document.referrer)).toBe("");
  expect(referers.filter(Boolean)).toEqual([]);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as HTML" }).click();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  const saved = readFileSync(await (await download).path(), "utf8");
  const [cookie] = await page.context().cookies();
  for (const secret of [first.token, cookie.value]) expect(saved.includes(secret)).toBe(false);

  let running = first;
  async function restart(from, env) {
    // The page is cut off first, so that it never knocks at a port that is not this test's.
    await page.route("**/engine/*", (route) => route.abort());
    await running.stop();
    appendFileSync(join(folder, "run", EVENT_FILE), ramp(from, from + 9));
    running = await startLauncher([...flags, "--port", first.port], env);
    await page.unrouteAll();
  }
  await restart(10, { TENSORLOUPE_TOKEN: first.token });
  await expectLegend(page, "loss").toContain("run 19 ");

  await restart(20);
  await page.getByRole("dialog").getByRole("button", { name: "Later" }).click();
  await expectLegend(page, "loss").toContain("run 19 ");
  if (!(await page.locator(".notices-panel").isVisible()))
    await page.getByRole("button", { name: "1 notice" }).click();
  await page.getByRole("button", { name: "Enter the token" }).click();
  await enter(first.token);
  await expectText(page.getByRole("dialog").getByRole("alert")).toContain("did not take");
  await enter(running.token);
  await expectLegend(page, "loss").toContain("run 29 ");
  expect([linkOf(page), await page.getByRole("dialog").count()]).toEqual([first.address + view, 0]);
  await page.close();
});

test.each([
  ["keeps", "--auth=always"],
  ["rewrites", "--auth=always"],
  ["rewrites", "--auth=auto"],
])("works on plain HTTP behind a proxy that %s the Host, with %s", async (how, auth) => {
  const { port, token } = await startLauncher([makeRuns({ run: ramp(0, 9) }), auth]);
  const prefix = "/user/me/proxy";
  const proxy = await startProxy(port, { prefix, keepsHost: how === "keeps" });
  const address = `http://proxy.test:${proxy}${prefix}/`;
  const view = "#v=1&view=Scalars";
  // Such a proxy of the owner's passes for the owner, but the page's Origin raises a doubt.
  const { page } = await open(address, auth === "--auth=auto" ? view : `?token=${token}${view}`);
  if (auth === "--auth=auto") {
    await page.getByRole("dialog").getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Continue" }).click();
  }
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  expect([linkOf(page), await page.evaluate(() => isSecureContext)]).toEqual([
    address + view,
    false,
  ]);
  expect(await page.context().cookies()).toMatchObject([{ path: prefix, httpOnly: true }]);
  // The page's own engine works there too.
  await drop(page, makeFolder({ [EVENT_FILE]: [ramp(0, 19), Buffer.alloc(40, 7)] }, "near"));
  await expectLegend(page, "loss").toContain("near 19 0 19 20");
  await page.getByRole("button", { name: "1 notice" }).click();
  await page.getByRole("button", { name: "Copy the notices" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
});

test("a query that is cut off is asked again", async () => {
  const { address } = await startLauncher([makeRuns({ run: ramp(0, 9) }), "--reload_interval=0"]);
  const { page } = await open(address);
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  let cuts = 0;
  await page.route("**/engine/ask", (route) => (cuts++ < 2 ? route.abort() : route.continue()));
  await page.reload();
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  expect(cuts).toBeGreaterThan(2);
});

test("many runs take few requests", async () => {
  const runs = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`r${i}`, ramp(0, 9, i)]));
  const { address, get } = await startLauncher([makeRuns(runs), "--reload_interval=0"]);
  expect((await get("/data/runs")).json()).toHaveLength(300);
  const { page, requests } = await open(address);
  await expectLegend(page, "loss").toContain("r2 18 0 18 10");
  expect(requests.filter((url) => url.includes("/engine/")).length).toBeLessThan(15);

  await page.getByRole("button", { name: "Group" }).click();
  await page.getByLabel("Group runs").selectOption({ label: "By a pattern" });
  await page.getByLabel("Group pattern").fill("^(r)[1-3]$");
  await expectLegend(page, "loss").toContain("r (mean of 3) 18 ");
});

test("flags set the page up, and dropped files open beside the launcher's", async () => {
  const restarted = [event.start(0), ramp(0, 99), event.start(50)];
  const { address } = await startLauncher([
    ...[makeRuns({ far: restarted }), "--purge_orphaned_data=False"],
    ...["--samples_per_plugin", "scalars=7"],
  ]);
  const { page } = await open(address);
  await expectLegend(page, "loss").toMatch(/^far 99 \d+ 99 7$/);
  await drop(page, makeFolder({ [EVENT_FILE]: ramp(0, 19) }, "near"));
  await expectLegend(page, "loss").toMatch(/^logs\/far 99 \d+ 99 7 \| near 19 0 19 20$/);
});

test("a dump is explained, and an asset is downloaded", async () => {
  const folder = makeFolder({ [EVENT_FILE]: ramp(0, 1), "plugins/p/a.txt": "an asset" });
  const { address } = await startLauncher([`--logdir_spec=d:public/example/dump,r:${folder}`]);
  const { page } = await open(address, "#v=1&view=Debugger");
  await expectText(page.getByRole("tabpanel")).toMatch(/NaN|Inf/);
  await openView(page, "Runs");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: /a\.txt/ }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("an asset");
});

test("the static page takes the same settings from its address", async () => {
  const site = await serveSite();
  onTestFinished(() => void site.close());
  const settings = "window_title=Sweep&samples_per_plugin=scalars=7&max_reload_threads=1";
  const { page } = await open(site.address, `#v=1&${settings}`);
  await drop(page, makeRuns({ a: ramp(0, 99), b: ramp(0, 3) }));
  await expectLegend(page, "loss").toMatch(/^a 99 \d+ 99 7 \| b 3 0 3 4$/);
  expect([await page.title(), page.workers().length]).toEqual(["Sweep", 1]);
});
