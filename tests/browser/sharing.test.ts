import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOf, zip } from "../support/archives.mjs";
import { expectLegend } from "../support/charts.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { expectText, openView } from "../support/page.mjs";
import { event, field, makeFolder, makeRuns } from "../support/records.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import {
  click,
  fileAddress,
  host,
  SINGLE_FILE,
  saveAsHtml,
  useVisits,
} from "../support/visits.mjs";

const visit = useVisits();
const FROZEN = "tests/fixtures/shared";
const point = (value) => event.scalar("loss", 0, value);
const runRows = (page) => expectText(page.getByRole("grid", { name: "Runs" }).getByRole("row"));
const verdict = (page) => expectText(page.getByRole("region", { name: "Verdict" }));

async function published(input, habits = { ranges: true }) {
  const out = makeFolder({}, "site");
  expect((await tensorloupe("publish", input, "--out", out)).status).toBe(0);
  return host(out, habits);
}

function visitText(html) {
  return visit(fileAddress(join(makeFolder({ "saved.html": html }), "saved.html")));
}

test("a published site opens on its data, and can be saved as one file", async () => {
  const page = await visit((await published("public/example")).address);
  await verdict(page).toContain("Log at train.py:52");
  await click(page, "Save as HTML");
  await expectText(page.getByRole("dialog")).toMatch(
    /^Save as HTML A dump contains your program's source code and file paths/,
  );
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  await verdict(saved).toContain("Log at train.py:52");
  await openView(saved, "Scalars");
  await expectText(saved.getByRole("region", { name: "train/loss" })).toContain(
    "logs/lr_0.3 NaN at step 188",
  );
});

test("runs of any name and size are published, and open through ?url= from another origin", async () => {
  const padding = event.value("padding", 0, [field.bytes(99, Buffer.alloc(26 << 20))]);
  const input = makeRuns({
    _a: point(1),
    ".b": point(2),
    "c #?%20é": [point(9), padding, event.scalar("loss", 1, 3)],
  });
  const data = await published(input, { ranges: true, cors: true });
  const { files } = JSON.parse(readFileSync(join(data.folder, "tensorloupe.json"), "utf8"));
  expect(files.map(({ parts }) => parts.length).sort()).toEqual([1, 1, 2]);
  const page = await visit(`${(await host(SITE)).address}?url=${data.address.slice(0, -1)}`);
  await click(page, "Fetch and open");
  await expectLegend(page, "loss").toBe("_a 1 1 1 1 | .b 2 2 2 1 | c #?%20é 3 3 9 2");
});

test("a published file that is missing or altered is named, and the other runs open", async () => {
  const site = await published(makeRuns({ a: point(1), b: point(2), c: point(3) }));
  const { files } = JSON.parse(readFileSync(join(site.folder, "tensorloupe.json"), "utf8"));
  rmSync(join(site.folder, files[0].parts[0].href));
  writeFileSync(join(site.folder, files[1].parts[0].href), "A pointer");
  const page = await visit(site.address);
  await expectLegend(page, "loss").toBe("c 3 3 3 1");
  await click(page, "2 notices");
  await expectText(page.locator("#notices")).toMatch(
    /a\/events.*404.*b\/events.*has 9 bytes, and should have/,
  );
});

test("a saved file holds the shown runs and the view, and nothing of the other runs", async () => {
  const page = await visit(`${(await host(SITE)).address}#log=true`);
  await page.evaluate(() =>
    localStorage.setItem("tensorloupe.settings", '{"version":1,"smoothing":0.5}'),
  );
  await page.reload();
  const hostile = "<!--<script>$&";
  await drop(
    page,
    makeRuns({ [hostile]: [point(1), event.scalar("</script>", 0, 1)], "secret-run": point(2) }),
  );
  await page.getByRole("checkbox", { name: "secret-run" }).uncheck();
  await page.getByLabel("Filter tags").fill("loss");
  const path = await saveAsHtml(page);
  expect(path).toMatch(/logs.html$/);
  expect(readFileSync(path, "utf8")).not.toContain("secret-run");

  const saved = await visit(fileAddress(path));
  await runRows(saved).toBe(hostile);
  await expectText(saved.locator(".card h3")).toBe("loss");
  await saved.getByLabel("Filter tags").fill("");
  await expect.poll(() => saved.url()).toMatch(/log=true.*smoothing=0.5/);
});

test("the single file saves, and so does a saved file; runs of two folders keep their names", async () => {
  const page = await visit(SINGLE_FILE);
  await drop(page, makeRuns({ a: point(1), b: point(2) }));
  await runRows(page).toBe("a | b");
  await drop(page, "tests/fixtures/logs/torch");
  await runRows(page).toContain("logs/a | logs/b | torch/diverged");
  await untilState(page, "ready");
  await openView(page, "Images");
  const first = await saveAsHtml(page);

  const saved = await visit(fileAddress(first));
  await saved.locator("main img").first().waitFor();
  await untilState(saved, "ready");
  await openView(saved, "Scalars");
  await click(saved, "Save as HTML");
  await saved.getByRole("dialog").getByRole("checkbox", { name: /^Runs/ }).uncheck();
  expect(await saved.getByRole("button", { name: "Save", exact: true }).isDisabled()).toBe(true);
  await saved.getByRole("dialog").getByRole("checkbox", { name: "logs/b" }).check();
  const second = await saveAsHtml(saved);
  await expectLegend(await visit(fileAddress(second)), "loss").toBe("logs/b 2 2 2 1");
  expect(readFileSync(second, "utf8").match(/class="tensorloupe-part">H4s/g)).toHaveLength(1);
});

test("the runs of an archive are published, and saved from a launched page", async () => {
  const archive = zip(filesOf(makeRuns({ a: point(1), b: point(2) })));
  const input = join(makeFolder({ "logs.zip": archive }), "logs.zip");
  const legend = "a 1 1 1 1 | b 2 2 2 1";
  await expectLegend(await visit((await published(input)).address), "loss").toBe(legend);
  const page = await visit((await startLauncher(["--logdir", input])).address);
  await expectLegend(page, "loss").toBe(legend);
  await expectLegend(await visit(fileAddress(await saveAsHtml(page))), "loss").toBe(legend);
});

test("a checkpoint is published, and saved with the tensor that was being looked at", async () => {
  const page = await visit((await published("tests/fixtures/checkpoints/sharded")).address);
  const panel = (of) => of.getByRole("tabpanel", { name: "Checkpoints" });
  await panel(page).getByRole("row").last().click();
  await expect.poll(() => page.url()).toContain("object=");
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  const texts = () => Promise.all([page, saved].map((of) => panel(of).innerText()));
  await expect.poll(texts).toSatisfy(([before, after]) => before !== "" && before === after);
});

const frozenPage = (change = (text) => text) =>
  readFileSync("dist/tensorloupe.html", "utf8").replace(
    /<\/head>(?!.*<\/head>)/s,
    (end) => change(readFileSync(join(FROZEN, "saved-1.txt"), "utf8")) + end,
  );

test("version 1 of the saved format opens; a newer one and a damaged one say so", async () => {
  const page = await visitText(frozenPage());
  await expectLegend(page, "loss").toBe("b 5 4 5 2");
  await runRows(page).toBe("a | b");

  const newer = await visitText(frozenPage((text) => text.replace('"version":1', '"version":2')));
  await expectText(newer.getByRole("alert")).toMatch(/made by a newer Tensorloupe.*version 2/);

  const damaged = await visitText(frozenPage((text) => text.replace(/(H4s.{40}).{8}/, "$1")));
  await expectLegend(damaged, "loss").toBe("b 5 4 5 2");
  await click(damaged, "1 notice");
  await expectText(damaged.locator("#notices")).toMatch(/^a\/events.*damaged or cut short/);
});

test("version 1 of the published format opens; a newer one, and one that points outside, do not", async () => {
  const folder = makeFolder({});
  cpSync(SITE, folder, { recursive: true });
  cpSync(join(FROZEN, "published-1"), join(folder, "shared"), { recursive: true });
  const page = await visit(`${(await host(folder, { ranges: true })).address}?url=shared/`);
  await expectLegend(page, "loss").toBe("a 2 1 2 2 | b 5 4 5 2");

  const list = join(folder, "shared/tensorloupe.json");
  const text = readFileSync(list, "utf8");
  for (const [from, to, message] of [
    [/"version": ?1/, '"version":2', /made by a newer Tensorloupe.*version 2/],
    ["files/", "../files/", /list of files is damaged/],
  ]) {
    writeFileSync(list, text.replace(from, to));
    await page.reload();
    await expectText(page.getByRole("alert")).toMatch(message);
  }
});
