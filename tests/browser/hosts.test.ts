// Hosts that hang, fail, ask for a password, are deployed again or go away.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOf, zip } from "../support/archives.mjs";
import { expectLegend } from "../support/charts.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { expectText, openView } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import { click, fileAddress, host, useVisits } from "../support/visits.mjs";

const visit = useVisits();
const LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5123\n";
const point = (value) => event.scalar("loss", 0, value);
const alert = (page) => expectText(page.getByRole("alert"));
const zipOf = (runs) => zip(filesOf(makeRuns(runs), "logs/"));

function siteWith(files, habits = {}) {
  const folder = makeFolder(files);
  cpSync(SITE, folder, { recursive: true });
  return host(folder, habits);
}

function askToSignIn(response) {
  const page = "\n<!DOCTYPE html><title>Sign in</title>";
  response.removeHeader("Content-Range");
  response.writeHead(200, { "Content-Type": "text/html", "Content-Length": page.length }).end(page);
  return true;
}

test("a host that hangs is named while the page waits, until Cancel", async () => {
  const site = await siteWith({}, { intercept: (path) => path === "logs.zip" });
  const page = await visit(`${site.address}?url=logs.zip`);
  await expectText(page.getByRole("status")).toMatch(/127.0.0.1:\d+ is not answering/);
  await click(page, "Cancel");
  await untilState(page, "empty");
  await expectText(page.getByRole("status")).toBe("");
});

test("each address keeps its own error, and Try again mends those that it can", async () => {
  const site = await siteWith({
    "c.zip": zip({ "notes.txt": "" }),
    "d.zip": zipOf({ d: point(4) }),
  });
  const page = await visit(`${site.address}?url=a.zip&url=b.zip&url=c.zip&url=d.zip`);
  await expectLegend(page, "loss").toBe("d 4 4 4 1");
  const notices = page.locator("#notices li");
  const expectNotices = () =>
    expect.poll(async () =>
      (await notices.allTextContents()).map((text) => text.match(/\w\.zip/)[0]).sort(),
    );
  await expectNotices().toEqual(["a.zip", "b.zip", "c.zip"]);
  writeFileSync(join(site.folder, "a.zip"), zipOf({ a: point(1) }));
  writeFileSync(join(site.folder, "c.zip"), zipOf({ c: point(3) }));
  await click(page, "Try again");
  await expectNotices().toEqual(["b.zip"]);
  await expectLegend(page, "loss").toMatch(/^(?=.*a.zip\/a 1 )(?=.*c.zip\/c 3 )(?=.*d.zip\/d 4 )/);
});

test("a sign-in page or a Git LFS pointer is called so, whatever the address names", async () => {
  const site = await siteWith({ "big/model.pb": LFS_POINTER });
  site.habits.intercept = (path, response) => path.startsWith("own/") && askToSignIn(response);
  const names = ["a.zip", "a.tar.gz", "a.pb", EVENT_FILE, "site"].map((name) => `own/${name}`);
  const page = await visit(`${site.address}?url=${[...names, "big/model.pb"].join("&url=")}`);
  const notices = page.getByRole("alert").getByRole("listitem");
  await expect.poll(() => notices.filter({ hasText: "a sign-in page" }).count()).toBe(5);
  await alert(page).toMatch(/model.pb: cannot be fetched: the host sent a Git LFS pointer/);
  await untilState(page, "error");
});

test("a text log opens by its address", async () => {
  const site = await siteWith({ "run/history.csv": "epoch,loss\n0,3\n1,2\n" });
  const page = await visit(`${site.address}?url=run/history.csv`);
  await expectLegend(page, "loss").toMatch(/ 2 .* 2$/);
});

test("a name that the engine knows is fetched at once, and any other after a look for a list", async () => {
  const weights = safetensors({ bias: f32([1, 2]) });
  const site = await siteWith({ "a.safetensors": weights, "b.bin": weights, "c.bin": weights });
  const logs = makeRuns({ run: point(1) });
  expect((await tensorloupe("publish", logs, "--out", join(site.folder, "v1.2"))).status).toBe(0);
  site.habits.intercept = (path, response) =>
    path === "c.bin/tensorloupe.json" && response.writeHead(400).end();
  const names = ["a.safetensors", "b.bin", "c.bin", "v1.2", "gone.bin", "gone"];
  const page = await visit(`${site.address}?url=${names.join("&url=")}`);
  await expect.poll(() => page.locator("#notices li").count()).toBe(2);
  await untilState(page, "ready");
  expect((await page.locator("#notices li").allTextContents()).sort()).toEqual([
    expect.stringMatching(/\/gone.bin: cannot be fetched: .* 404, not found. An address must/),
    expect.stringMatching(/\/gone\/tensorloupe.json: cannot be fetched: .* 404/),
  ]);
  const askedFor = (name) =>
    site.requests.flatMap(({ path }) =>
      path.split("/")[0] === name ? path.slice(name.length) : [],
    );
  const LIST = "/tensorloupe.json";
  expect(names.map((name) => askedFor(name).filter((path) => !path.endsWith(".bin")))).toEqual([
    [""],
    [LIST, ""],
    [LIST, ""],
    [LIST],
    [LIST, ""],
    [LIST],
  ]);
  await openView(page, "Checkpoints");
  await expectText(page.getByRole("tabpanel")).toMatch(
    /^(?=.*a.safetensors)(?=.*b.bin)(?=.*c.bin)/,
  );
});

test("a published site survives new ETags, names what comes in place of its data, and explains itself on a disk", async () => {
  const out = makeFolder({}, "site");
  const logs = makeRuns({ run: event.scalars("loss", 1, 20_000, (step) => step) });
  expect((await tensorloupe("publish", logs, "--out", out)).status).toBe(0);
  let deployment = 0;
  const redeploy = (_, response) => void response.setHeader("ETag", `"${deployment++}"`);
  const site = await host(out, { ranges: true, intercept: redeploy });
  const page = await visit(site.address);
  await untilState(page, "ready");
  await expectLegend(page, "loss").toBe("run 20000 1 20000 20,000");

  site.habits.intercept = (_, response) =>
    response.req.headers.range?.startsWith("bytes=262144-") && askToSignIn(response);
  await page.reload();
  await click(page, "1 notice");
  await expectText(page.locator("#notices")).toMatch(/beyond byte 262,144 .*a sign-in page/);

  const { files } = JSON.parse(readFileSync(join(out, "tensorloupe.json"), "utf8"));
  writeFileSync(join(out, files[0].parts[0].href), LFS_POINTER);
  await page.reload();
  await expect.poll(() => page.locator("body").textContent()).toContain("a Git LFS pointer");

  await page.goto(fileAddress(join(out, "index.html")));
  await expectText(page.locator("body")).toMatch(/only from a web server.*python3 -m http.server/);
});

const MISSING = /A part of Tensorloupe could not be loaded from 127.0.0.1/;

/** A site whose host drops every request for a path that matches `lost`. */
async function losingSite(lost: RegExp | null, files = {}) {
  const site = Object.assign(await siteWith(files), { lost });
  site.habits.intercept = (path, response) => site.lost?.test(path) && response.destroy();
  return site;
}

test.each([
  ["engine", /\.wasm$/],
  ["engine's worker", /^assets\/main-.*\.js$/],
])("a lost %s is named, and Try again reads the folder", async (_, lost) => {
  const site = await losingSite(lost);
  const page = await visit(site.address);
  await drop(page, makeRuns({ a: point(1) }));
  await alert(page).toMatch(MISSING);
  site.lost = null;
  await click(page, "Try again");
  await expectLegend(page, "loss").toBe("a 1 1 1 1");
});

test("every other part that a lost host cannot send says so, and can be tried again", async () => {
  const site = await losingSite(null, { "logs.zip": zipOf({ a: point(1) }) });
  const page = await visit(site.address);
  async function whileLost(act, retry = () => click(page, "Try again")) {
    site.lost = /./;
    await act();
    await alert(page).toMatch(MISSING);
    site.lost = null;
    await retry();
  }

  await whileLost(
    () => click(page, "Try an example"),
    () => page.getByLabel("Address").fill("logs.zip"),
  );
  await whileLost(async () => {
    await click(page, "Open address");
    await page.getByRole("button", { name: "Try again" }).waitFor();
  });
  await expectLegend(page, "loss").toBe("a 1 1 1 1");

  await click(page, "Export scalars");
  const saveParquet = () => click(page, "Parquet");
  await Promise.all([page.waitForEvent("download"), whileLost(saveParquet, saveParquet)]);
  await page.keyboard.press("Escape");

  await whileLost(() => openView(page, "Runs"));
  await expectText(page.getByRole("tabpanel")).toContain("scalars 1");
  await whileLost(() => page.keyboard.press("Control+k"));
  await page.getByRole("option").first().waitFor();
  const areStyled = await page.evaluate(() =>
    [...document.querySelectorAll("link[rel=stylesheet]")].every((l) => l.sheet.cssRules.length),
  );
  expect(areStyled).toBe(true);
});
