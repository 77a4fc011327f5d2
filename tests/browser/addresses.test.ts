import { randomBytes } from "node:crypto";
import { appendFileSync, cpSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { filesOf, tar, zip } from "../support/archives.mjs";
import { expectLegend } from "../support/charts.mjs";
import { expectText } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { SITE, untilState } from "../support/site.mjs";
import { click, host, useVisits } from "../support/visits.mjs";

const visit = useVisits();
const FILE = `run/${EVENT_FILE}`;

/** About 900 kB, which takes several ranges, and is over 64 kB even when gzipped. */
const RECORDS = event.scalars("loss", 1, 20_000, (step) => step);
const LEGEND = "run 20000 1 20000 20,000";
const logs = () => makeRuns({ run: RECORDS });

const linkTo = (site, url) => `${site.address}?${new URLSearchParams({ url })}`;
const alert = (page) => expectText(page.getByRole("alert"));
const rangesOf = ({ requests }) =>
  requests.filter(({ path }) => path === FILE).map(({ range }) => range);

/** The site, with the run beside it. */
function siteWithData(habits) {
  const folder = logs();
  cpSync(SITE, folder, { recursive: true });
  return host(folder, habits);
}

async function openFrom(data, path = FILE) {
  const page = await visit(linkTo(await host(SITE), data.address + path));
  await click(page, "Fetch and open");
  return page;
}

function redirect(response, to) {
  response.writeHead(302, { Location: to, "Content-Length": 0 }).end();
  return true;
}

function cutShort(response, body, bytes) {
  response.write(body.subarray(0, bytes), () => setTimeout(() => response.destroy(), 200));
  return true;
}

test("an event file on the page's own origin opens at once, by ranges that do not overlap", async () => {
  const site = await siteWithData({ ranges: true });
  const page = await visit(linkTo(site, FILE));
  await expectLegend(page, "loss").toBe(LEGEND);
  expect(rangesOf(site).slice(0, 3)).toEqual([
    "bytes=0-65535",
    "bytes=65536-262143",
    "bytes=262144-786431",
  ]);

  appendFileSync(join(site.folder, FILE), event.scalar("loss", 20_001, 7));
  await click(page, "Not following");
  await click(page, "Fetch what is new");
  await expectLegend(page, "loss").toBe("run 7 1 20000 20,001");
  expect(rangesOf(site).filter((range) => range === "bytes=65536-262143")).toHaveLength(1);
});

test("another origin hears nothing until the user agrees, or if they decline", async () => {
  const data = await host(logs(), { ranges: true, cors: true });
  const page = await visit(linkTo(await host(SITE), data.address + FILE));
  await expectText(page.getByRole("dialog")).toContain(data.address + FILE);
  await page.keyboard.press("Enter"); // The focus is on Cancel.
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.reload();
  await page.getByRole("dialog").waitFor();
  expect(data.requests).toEqual([]);
  await click(page, "Fetch and open");
  await expectLegend(page, "loss").toBe(LEGEND);
  expect(rangesOf(data)).toContain("bytes=262144-786431");
});

test("a typed address is fetched, and becomes the page's link", async () => {
  const data = await host(logs(), { cors: true });
  const site = await host(SITE);
  const page = await visit(site.address);
  await page.getByLabel("Address").fill(data.address + FILE);
  await page.keyboard.press("Enter");
  await expectLegend(page, "loss").toBe(LEGEND);
  expect(page.url()).toBe(linkTo(site, data.address + FILE));
  expect(rangesOf(data)).toHaveLength(1); // A host that ignores Range is asked once.
});

test.each([
  ["gzips whole answers", { gzip: true }],
  ["serves ranges of the gzipped bytes", { gzip: true, ranges: true }],
])("a host that %s is read whole, from its own origin and from another", async (_, habits) => {
  const site = await siteWithData({ ...habits, cors: true });
  await expectLegend(await visit(linkTo(site, FILE)), "loss").toBe(LEGEND);
  await expectLegend(await openFrom(site), "loss").toBe(LEGEND);
});

test("archives open by range and whole, also where the host has the browser unpack one", async () => {
  const files = { ...filesOf(logs()), "weights.bin": randomBytes(12 << 20) };
  const data = await host(
    makeFolder({ "logs.zip": zip(files), "logs.tar.gz": gzipSync(tar(filesOf(logs()))) }),
  );
  let sent = 0;
  const count = (_, __, body) => {
    sent += body.length;
  };
  data.habits = { cors: true, ranges: true, intercept: count };
  const page = await openFrom(data, "logs.zip?signature=1");
  await expectLegend(page, "loss").toBe(LEGEND);
  // The request that asks for the size is ended once its headers are in.
  expect(sent - statSync(join(data.folder, "logs.zip")).size).toBeLessThan(6 << 20);

  const intercept = (_, response) => void response.setHeader("Content-Encoding", "gzip");
  data.habits = { cors: true, intercept };
  await page.goto(page.url().replace("logs.zip", "logs.tar.gz"));
  await click(page, "Fetch and open");
  await expectLegend(page, "loss").toBe(LEGEND.replace("run", "logs.tar.gz"));
});

test("a redirect within the page's origin is followed, and one that leaves it waits for consent", async () => {
  const data = await host(logs(), { ranges: true, cors: true });
  const site = await siteWithData({ ranges: true });
  site.habits.intercept = (path, response) =>
    (path === `near/${FILE}` && redirect(response, site.address + FILE)) ||
    (path === `far/${FILE}` && redirect(response, data.address + FILE));
  await expectLegend(await visit(linkTo(site, `near/${FILE}`)), "loss").toBe(LEGEND);

  const page = await visit(linkTo(site, `far/${FILE}`));
  await expectText(page.getByRole("dialog")).toContain("Follow a redirect?");
  await click(page.getByRole("dialog"), "Cancel");
  await alert(page).toContain("redirects to another address, which was not followed");
  expect(data.requests).toEqual([]);
  await click(page, "Open address");
  await click(page, "Follow");
  await expectLegend(page, "loss").toBe(LEGEND);
});

test("consent for one origin does not cover where it redirects to", async () => {
  const data = await host(logs(), { cors: true });
  const intercept = (_, response) => redirect(response, data.address + FILE);
  const page = await openFrom(await host(SITE, { cors: true, intercept }));
  await expectText(page.getByRole("dialog")).toContain("Follow a redirect?");
  expect(data.requests).toEqual([]);
  await click(page, "Follow");
  await expectLegend(page, "loss").toBe(LEGEND);
});

test("failures name their cause", async () => {
  const data = await host(logs());
  const page = await openFrom(data);
  await alert(page).toMatch(
    /does not allow this page to read it \(CORS\).*Access-Control-Allow-Origin/,
  );
  data.habits.cors = true;
  const open = async (address) => {
    await page.getByLabel("Address").fill(address);
    await click(page, "Open address");
  };
  await open(`${data.address}gone.zip`);
  await alert(page).toMatch(/gone.zip: cannot be fetched: 127.0.0.1:\d+ answered 404, not found/);
  await open(`${data.address}run`);
  await alert(page).toMatch(
    /run\/tensorloupe.json: .* 404.*a folder that tensorloupe publish wrote/,
  );
  await open("ftp:logs.zip");
  await alert(page).toContain("is not an http or https address");
  await untilState(page, "error");
});

test("a dropped connection resumes at the byte that it reached", async () => {
  const site = await siteWithData({ ranges: true });
  site.habits.intercept = (_, response, body) =>
    response.req.headers.range === "bytes=65536-262143" && cutShort(response, body, 1000);
  const page = await visit(linkTo(site, FILE));
  await expectLegend(page, "loss").toBe(LEGEND);
  expect(rangesOf(site)).toContain("bytes=66536-262143");
});

test("a host that stays down leaves what was read, and Try again goes on from there", async () => {
  const site = await siteWithData({ ranges: true });
  site.habits.intercept = (_, response) =>
    response.req.headers.range?.startsWith("bytes=262144-") && response.destroy();
  const page = await visit(linkTo(site, FILE));
  await click(page, "1 notice");
  await expectText(page.locator("#notices")).toMatch(
    /beyond byte 262,144 \(the connection to .* dropped\)/,
  );
  site.habits.intercept = undefined;
  await click(page, "Try again");
  await expectLegend(page, "loss").toBe(LEGEND);
  await page.getByRole("button", { name: "1 notice" }).waitFor({ state: "detached" });
  expect(rangesOf(site).filter((range) => range === "bytes=65536-262143")).toHaveLength(1);
});

test("a file that is replaced while it is read is not mixed with its successor", async () => {
  const site = await siteWithData({ ranges: true });
  site.habits.intercept = (path) => {
    if (path === FILE) writeFileSync(join(site.folder, FILE), Buffer.concat(RECORDS.slice(9000)));
  };
  const page = await visit(linkTo(site, FILE));
  await page.getByRole("button", { name: /notice/ }).click();
  await expectText(page.locator("#notices")).toContain(
    "it changed on the server while it was read",
  );
});

test("Cancel ends a download that the host does not finish", async () => {
  const intercept = (path, response, body) =>
    path === FILE && response.write(body.subarray(0, 9)) !== null;
  const site = await siteWithData({ intercept });
  const page = await visit(linkTo(site, FILE));
  await expect.poll(() => rangesOf(site)).toHaveLength(1);
  await click(page, "Cancel");
  await untilState(page, "empty");
  expect(rangesOf(site)).toHaveLength(1);
});
