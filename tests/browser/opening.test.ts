import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectLegend } from "../support/charts.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { drop, untilState } from "../support/site.mjs";

const open = usePages();
const runRows = (page) => page.getByRole("grid", { name: "Runs" }).getByRole("row");
const selectedTab = (page) => page.getByRole("tab", { selected: true });

test("the first screen says what it is and how to record, and each example opens on its verdict", async () => {
  const page = await open();
  await untilState(page, "empty");
  await expectText(page.locator("main")).toMatch(
    /Nothing is uploaded.*python -m tensorloupe record.*SummaryWriter/,
  );
  await page.getByRole("group", { name: "Framework of the dump" }).getByText("TensorFlow").click();
  await expectText(page.locator("main")).toContain("enable_dump_debug_info");
  await page.getByRole("button", { name: "Try an example" }).click();
  await expectText(page.getByRole("region", { name: "Verdict" })).toContain("exp at train.py:78");

  await page.goto(page.url().split("#")[0]);
  await page.getByRole("button", { name: "one in TensorFlow" }).click();
  await expectText(page.getByRole("region", { name: "Verdict" })).toContain("Log at train.py:52");
  await openView(page, "Scalars");
  await expectText(page.locator(".scalar-card").first()).toContain(
    "NaN at step 188 in logs/lr_0.3",
  );
});

test("a browser that is too old is told which would do", async () => {
  const page = await open();
  await page.addInitScript(() => delete HTMLElement.prototype.showPopover);
  await page.reload();
  await expectText(page.locator("body")).toMatch(/^This browser is too old.*Safari 17/);
});

test("a legend of many runs can be scrolled to its last", async () => {
  const runs = Array.from({ length: 90 }, (_, i) => [`run${i}`, event.scalar("loss", 0, i)]);
  const page = await open([makeRuns(Object.fromEntries(runs))]);
  const legend = page.locator(".scalar-legend-rows");
  await expectText(legend).toContain("run0 ");
  await legend.evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await expectText(legend).toMatch(/run89 89 89 89 1$/);
  expect(await legend.getByRole("row").count()).toBeLessThan(30);
});

test("damage in a model joins the notices once its graph is shown", async () => {
  const saved = readFileSync("tests/fixtures/graphs/saved/saved_model.pb");
  const page = await open([makeFolder({ "saved_model.pb": saved.subarray(0, 2000) })]);
  await expectText(page.locator(".top-bar")).toContain("1 notice");
});

test("a folder can be chosen, and so can loose files", async () => {
  const page = await open();
  const choose = async (name, files) => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      page.getByRole("button", { name }).click(),
    ]);
    await chooser.setFiles(files);
  };
  await choose("Choose folder", "tests/fixtures/logs/keras");
  await page.getByRole("button", { name: "Parts of keras" }).click();
  await expectText(runRows(page)).toMatch(/^keras( Only)? \| train \| validation$/);
  const dump = "tests/fixtures/dumps/gradient";
  await choose(
    "Add files",
    readdirSync(dump).map((name) => join(dump, name)),
  );
  await expectText(page.getByRole("region", { name: "Verdict" })).toContain(
    "the gradient of Sqrt at gradient.py:15",
  );
});

test("a second drop adds to the first, and the same folder again adds nothing", async () => {
  const first = makeRuns({ "a/b/c/deep": event.scalar("loss", 0, 1) });
  const page = await open([first]);
  await expectText(page.getByRole("tab")).not.toContain("Debugger");
  await drop(page, "tests/fixtures/dumps/healthy");
  await expectText(selectedTab(page)).toBe("Debugger");
  await expectText(page.getByRole("region", { name: "Verdict" })).toContain("This dump is healthy");
  await drop(page, first);
  await expectText(selectedTab(page)).toBe("Scalars");
  await drop(page, makeRuns({ other: event.scalar("loss", 0, 2) }));
  await expectText(runRows(page)).toBe("logs/a/b/c/deep | logs (2)/other");
});

test("a second folder keeps the choice of runs", async () => {
  const point = (value) => event.scalar("loss", 0, value);
  const page = await open([makeRuns({ a: point(1), b: point(2), c: point(3) })]);
  for (const name of ["a", "c"]) await page.getByRole("checkbox", { name, exact: true }).uncheck();
  await drop(page, makeFolder({ [`d/${EVENT_FILE}`]: point(4) }, "more"));
  await expectLegend(page, "loss").toMatch(/^logs\/b 2 2 2 1 \| more\/d 4 4 4 1$/);

  await page.getByLabel("Filter runs").fill("(b)\\1");
  await expectText(page.locator(".search-box").getByRole("status")).toBe("as plain text");
});

test("a folder with nothing readable says what was seen and what was looked for", async () => {
  const page = await open();
  await drop(page, makeFolder({ "model.pt": "", "notes/todo.txt": "" }));
  await untilState(page, "error");
  await expectText(page.getByRole("alert")).toMatch(
    /Saw 2 files: model.pt, notes\/todo.txt.*tfevents.*tfdbg_events/,
  );
  await drop(page, "tests/fixtures/logs/tf1");
  await untilState(page, "ready");
  expect(await page.getByRole("button", { name: /notice/ }).count()).toBe(0);
});

test("a damaged file is named, and the rest is shown", async () => {
  const page = await open([
    makeRuns({ run: [event.scalar("loss", 0, 1), Buffer.alloc(64), event.scalar("loss", 1, 3)] }),
  ]);
  await expectText(page.getByRole("region", { name: "loss" })).toContain("run 3 1 3 2");
  await page.getByRole("button", { name: "1 notice" }).click();
  await expectText(page.locator("#notices")).toMatch(
    /^run\/events\S+: record at byte \d+ fails its checksum. Skipped 64 bytes/,
  );
});

test("results appear during a load, which can be cancelled", async () => {
  const block = Buffer.concat(
    event.scalars("loss", 0, 9, () => 1).map((record) => Buffer.concat(Array(10_000).fill(record))),
  );
  const folder = makeRuns({ run: [] });
  for (let i = 0; i < 100; i++) appendFileSync(join(folder, "run", EVENT_FILE), block);
  const page = await open();
  // Cancels in the very frame in which the first results show, however fast the machine is.
  await page.evaluate(() => {
    const cancelOnResults = () =>
      document.querySelector("[role=tab]") &&
      document.querySelector(".load-progress button")?.click();
    new MutationObserver(cancelOnResults).observe(document.body, {
      childList: true,
      subtree: true,
    });
  });
  await drop(page, folder);
  await untilState(page, "ready");
  await page.getByRole("button", { name: "1 notice" }).click();
  await expectText(page.locator("#notices")).toMatch(/reading was cancelled at byte [\d,]+/);
  await expectLegend(page, "loss").toContain("run 1 1 1");
});

test("names from a file stay text", async () => {
  const tag = '<img src="//example.invalid/a" onerror="alert(1)">';
  const page = await open([makeRuns({ "<b>run": event.scalar(tag, 0, 1) })]);
  await expectText(page.locator(".card h3")).toBe(tag);
  await expectText(runRows(page)).toBe("<b>run");
});

test("runs are found under names that Windows would not allow", async () => {
  const names = ["12:00:00", "a?b", "con", "v1."];
  const page = await open([
    makeRuns(Object.fromEntries(names.map((name) => [name, event.scalar("loss", 0, 1)]))),
  ]);
  await expectText(runRows(page)).toBe(names.join(" | "));
});

test("the theme follows the system until it is switched, and is then remembered", async () => {
  const page = await open([], { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(21, 24, 30)");
  await page.getByRole("button", { name: "Light theme" }).click();
  await page.reload();
  expect(await background()).toBe("rgb(255, 255, 255)");
  expect(await page.evaluate(() => JSON.parse(localStorage["tensorloupe.settings"]))).toEqual({
    version: 1,
    theme: "light",
  });
});
