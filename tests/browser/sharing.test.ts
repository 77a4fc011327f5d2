import { appendFileSync, cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOf, zip } from "../support/archives.mjs";
import { plainCheckpoint } from "../support/bundles.mjs";
import { expectLegend } from "../support/charts.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { expectText, openView } from "../support/page.mjs";
import { chromeTrace, gpuSteps } from "../support/profiles.mjs";
import { EVENT_FILE, event, field, makeFolder, makeRuns } from "../support/records.mjs";
import { f32, sharded } from "../support/safetensors.mjs";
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
    "NaN at step 188 in logs/lr_0.3",
  );
});

test("a saved page keeps a split, and does not name that of a run which is left out", async () => {
  const rerun = [1, 2].map((value) => [event.start(0), event.scalars("loss", 0, 1, () => value)]);
  const split = 'split=["attempts:job","attempts:secret"]&shown=["only","job"]';
  const page = await visit(`${SINGLE_FILE}#v=1&${split}`);
  await drop(page, makeRuns({ job: rerun, secret: rerun }));
  const legend = "job (attempt 1) 1 1 1 2 | job (attempt 2) 2 2 2 2";
  await expectLegend(page, "loss").toBe(legend);
  await click(page, "Save as HTML");
  const file = await saveAsHtml(page);
  expect(readFileSync(file, "utf8")).not.toMatch(/attempts(:|%3A)secret/);
  await expectLegend(await visit(fileAddress(file)), "loss").toBe(legend);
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
  await expect.poll(() => saved.url()).toMatch(/(?=.*log=true).*smoothing=0.5/);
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

test.each([
  ["TensorFlow", () => "tests/fixtures/checkpoints/sharded"],
  ["safetensors", () => makeFolder(sharded({ a: f32([1]) }, { b: f32([2, 3]) }))],
])("a %s checkpoint is published, and saved with the tensor in view", async (_, input) => {
  const page = await visit((await published(input())).address);
  const panel = (of) => of.getByRole("tabpanel", { name: "Checkpoints" });
  await panel(page).getByRole("row").last().click();
  await expect.poll(() => page.url()).toContain("object=");
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  const texts = () => Promise.all([page, saved].map((of) => panel(of).innerText()));
  await expect.poll(texts).toSatisfy(([before, after]) => before !== "" && before === after);
});

function savedList(path) {
  const [, json] = /id="tensorloupe-saved">(\{"format".*)<\/script>/.exec(
    readFileSync(path, "utf8"),
  );
  const { files, view } = JSON.parse(json);
  return {
    paths: files.map((file) => file.path),
    view: Object.fromEntries(new URLSearchParams(view)),
  };
}
const fragmentOf = (view) =>
  `#${new URLSearchParams(Object.entries(view).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]))}`;
const listedIn = (page, name) => expectText(page.getByRole("grid", { name }).getByRole("row"));
const tick = (page, name) => page.getByRole("dialog").getByRole("checkbox", { name, exact: true });
const ramp = (first, last) => Buffer.concat(event.scalars("loss", first, last, (step) => step));

test("the dialog lists what the file holds, and the view names nothing else", async () => {
  const matrix = [[3, 2], Float32Array.of(1, 2, 3, 4, 5, 7)];
  const folder = makeFolder({
    [`open/${EVENT_FILE}`]: [point(1), event.scalar("accuracy", 0, 1)],
    "open/plugins/p/a.txt": "An asset",
    "open/plugins/p/.env": "secret",
    [`secret-run/${EVENT_FILE}`]: [point(2), event.scalar("secret-tag", 0, 1)],
    "projector_config.pbtxt": 'embeddings { tensor_name: "secret-layer" }',
    ...plainCheckpoint("secret-ckpt", { "secret-layer": matrix }),
    ...plainCheckpoint("kept/ckpt", { words: matrix }),
  });
  const stale = [
    ["object", "object_search", "health_filter", "compare_filter", "node", "graph", "graph_of"],
    ["graph_search", "memory_of", "memory_scope", "dump", "point_search", "colour_by", "unknown"],
  ].flat();
  const view = {
    ...Object.fromEntries(stale.map((name) => [name, "secret-layer"])),
    view: "Scalars",
    runs: "open|secret-run",
    tags: "secret|loss|accuracy",
    combined: [["secret-tag"], ["loss", "secret-tag", "accuracy"]],
    zoom: [
      ["tag:secret-tag", 0, 1],
      ["layout:secret/chart", 0, 1],
      ["combined:1", 0, 2],
    ],
    mark: 7,
    charts: [
      ["tag:secret-tag", { title: "secret" }],
      ["combined:1", { log_y: true, x: "tag:secret-tag", x_label: "secret", secret: 1 }],
    ],
    derived: ["exp(loss)", "loss - 'secret-tag'", "loss - baseline(loss)"],
    baseline: "secret-run",
    folded: ["secret/"],
    names: [
      ["run:secret-run", "Other"],
      ["group:secret", "Other"],
      ["run:open", "Mine"],
    ],
    colours: [["run:secret-run", "#000000"]],
    colour_runs: "secret",
    checkpoint: "kept/ckpt",
    compare_with: "secret-ckpt",
    embeddings: "secret-ckpt",
    embedding: "secret-layer",
    group: "hparam:secret",
    hp_sort: "-last:secret-tag",
    hp_metrics: ["secret-tag", "loss"],
    hp_filters: [
      ["hp:secret", "1"],
      ["name", "secret-run,open"],
    ],
  };
  const page = await visit((await host(SITE)).address + fragmentOf(view));
  await page.evaluate(() =>
    localStorage.setItem("tensorloupe.settings", '{"version":1,"pins":["secret-project","loss"]}'),
  );
  await page.reload();
  await drop(page, folder);
  await untilState(page, "ready");
  await openView(page, "Scalars");
  await click(page, "Save as HTML");
  await tick(page, "secret-run").uncheck();
  for (const name of ["logs", "kept/ckpt"]) await tick(page, name).check();
  await listedIn(page, "Files left out").toBe(
    "secret-ckpt.index belongs to the checkpoint secret-ckpt, which is not ticked | open/plugins/p/.env is hidden",
  );
  const rows = await page
    .getByRole("grid", { name: "Files to save" })
    .getByRole("row")
    .allInnerTexts();
  expect(rows).toContainEqual(expect.stringMatching(/a.txt\s+8 B/));
  const saved = savedList(await saveAsHtml(page));
  expect(saved.paths).toEqual(rows.map((row) => row.split(/\s/)[0]));
  expect(saved.paths).toHaveLength(5);
  expect(
    [...saved.paths, ...Object.entries(saved.view)].filter((said) => /secret/.test(said)),
  ).toEqual([]);
  expect(saved.view).not.toHaveProperty("mark");
  expect(saved.view).toMatchObject({
    runs: "open",
    tags: "loss|accuracy",
    pins: '["loss"]',
    combined: '[["loss","accuracy"]]',
    zoom: '[["combined:0",0,2]]',
    charts: '[["combined:0",{"log_y":true}]]',
    derived: '["exp(loss)"]',
    names: '[["run:open","Mine"]]',
    checkpoint: "kept/ckpt",
    hp_metrics: '["loss"]',
    hp_filters: '[["name","open"]]',
  });
});

test("what was chosen in the ticked units is saved", async () => {
  const view = {
    object: "model",
    object_search: "hidden",
    graph_search: "MatMul",
    memory_step: "graph",
    pane: "traces",
    record: "traces 3 0",
    full: "tag:train/loss",
    mark: "188",
  };
  const page = await visit((await host(SITE)).address + fragmentOf({ ...view, view: "Overview" }));
  await drop(page, "public/example");
  await untilState(page, "ready");
  await openView(page, "Overview");
  expect(savedList(await saveAsHtml(page)).view).toMatchObject(view);
});

test("a projector is not saved with another checkpoint in place of its own", async () => {
  const matrix = (first) => ({ words: [[3, 2], Float32Array.of(first, 2, 3, 4, 5, 7)] });
  const page = await visit(`${(await host(SITE)).address}#view=Projector`);
  await drop(
    page,
    makeFolder({
      "projector_config.pbtxt": 'embeddings { tensor_name: "words" }',
      ...plainCheckpoint("ckpt-1", matrix(0)),
      ...plainCheckpoint("ckpt-2", matrix(1)),
    }),
  );
  await untilState(page, "ready");
  await openView(page, "Projector");
  await click(page, "Save as HTML");
  await tick(page, "ckpt-1").check();
  await tick(page, "ckpt-2").uncheck();
  await listedIn(page, "Files left out").toContain("ckpt-2.index");
  await click(page, "Save");
  await expectText(page.getByRole("dialog").getByRole("alert")).toContain(
    "shows the points of ckpt-2, and would show those of ckpt-1",
  );
});

test("a saved Overview keeps a run with a finding, though it is not drawn", async () => {
  const fragment = fragmentOf({ view: "Overview", shown: ["only", "a"] });
  const page = await visit((await host(SITE)).address + fragment);
  await drop(page, makeRuns({ a: point(1), broken: point(Number.NaN), quiet: point(2) }));
  await page.getByRole("listitem", { name: "NaN or Inf in broken" }).waitFor();
  const path = await saveAsHtml(page);
  expect(savedList(path).paths).toEqual([`a/${EVENT_FILE}`, `broken/${EVENT_FILE}`]);
  await (await visit(fileAddress(path)))
    .getByRole("listitem", { name: "NaN or Inf in broken" })
    .waitFor();
});

test("a launched page is saved with its flags, as far as it was read, and without stray links", async () => {
  const folder = makeRuns({
    long: ramp(0, 99),
    restarted: [event.start(0), ramp(0, 5), event.start(3), ramp(3, 4)],
  });
  symlinkSync(
    join(makeRuns({ far: point(1) }), "far", EVENT_FILE),
    join(folder, "long/tfevents.2"),
  );
  const flags = ["--purge_orphaned_data=false", "--samples_per_plugin=scalars=10"];
  const page = await visit(
    (await startLauncher([folder, ...flags, "--reload_interval=0"])).address,
  );
  const restarted = "restarted · attempt 1 5 0 5 6 | restarted · attempt 2 4 3 4 2";
  await expectLegend(page, "loss").toBe(
    `long · writer 1 99 11 99 10 | long · writer 2 1 1 1 1 | ${restarted}`,
  );
  appendFileSync(join(folder, "restarted", EVENT_FILE), ramp(5, 6));
  await click(page, "Save as HTML");
  await listedIn(page, "Files left out").toBe(
    "long/tfevents.2 is a link to a file outside the folder",
  );
  const saved = fileAddress(await saveAsHtml(page));
  for (const fragment of ["", "#v=1&view=Scalars"])
    await expectLegend(await visit(saved + fragment), "loss").toBe(
      `long 99 11 99 10 | ${restarted}`,
    );
  await expectLegend(await visit(`${saved}#purge=true`), "loss").toMatch(/restarted 4 0 4 5$/);
});

test.each([
  ["dropped", (page, folder) => drop(page, folder)],
  ["chosen", (page, folder) => page.locator("input[webkitdirectory]").setInputFiles(folder)],
  [
    "fetched",
    async (page, folder) => {
      const { address } = await host(folder, { ranges: true, cors: true });
      await page.goto(`${page.url().split("#")[0]}?url=${address}run/${EVENT_FILE}`);
      await click(page, "Fetch and open");
    },
  ],
])("a %s job that goes on writing is saved as it was read", async (_, open) => {
  const folder = makeRuns({ run: ramp(0, 4999) });
  const page = await visit(`${(await host(SITE)).address}#reload_interval=0`);
  await open(page, folder);
  const legend = "run 4999 0 4999 5,000";
  await expectLegend(page, "loss").toBe(legend);
  await click(page, "Save as HTML");
  await listedIn(page, "Files to save").toContain(EVENT_FILE);
  const write = () => appendFileSync(join(folder, "run", EVENT_FILE), ramp(5000, 5000));
  write();
  const writing = setInterval(write, 20);
  const path = await saveAsHtml(page).finally(() => clearInterval(writing));
  await expectLegend(await visit(fileAddress(path)), "loss").toBe(legend);
});

test("a file that was replaced after it was read is named, and not saved", async () => {
  const weights = (value) => plainCheckpoint("ckpt", { w: [[1], Float32Array.of(value)] });
  const folder = makeFolder({ [`run/${EVENT_FILE}`]: ramp(0, 9), ...weights(1) });
  const page = await visit(`${(await host(SITE)).address}#reload_interval=0`);
  await drop(page, folder);
  await untilState(page, "ready");
  writeFileSync(join(folder, "run", EVENT_FILE), ramp(10, 29));
  for (const [name, bytes] of Object.entries(weights(2))) writeFileSync(join(folder, name), bytes);
  await click(page, "Save as HTML");
  const failure = expectText(page.getByRole("dialog").getByRole("alert"));
  await click(page, "Save");
  await failure.toMatch(/^Nothing was saved: run\/events.*replaced after it was read/);
  await tick(page, "run").uncheck();
  await tick(page, "ckpt").check();
  await click(page, "Save");
  await failure.toMatch(/^Nothing was saved: ckpt.index.*replaced after it was read/);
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

test("a profile opens from the launcher, from a published site and from a saved page", async () => {
  const folder = makeFolder({ "a.json": chromeTrace(gpuSteps()), "b.json": chromeTrace([]) });
  const { address } = await startLauncher(["--logdir", folder]);
  await verdict(await visit(address)).toContain("64% of each step");
  const page = await visit((await published(folder)).address);
  await page.getByText("Show its longest call").click();
  await expectText(page.getByRole("region", { name: "Details" })).toContain("Length 6.4 ms");
  await click(page, "Save as HTML");
  await expectText(page.getByRole("dialog")).toContain("A profile may hold the paths");
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  await expectText(saved.getByRole("region", { name: "Details" })).toContain("Length 6.4 ms");
});
