import { appendFile, readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { expectText, openView, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, field, makeFolder, makeRuns, tensor } from "../support/records.mjs";
import { logged, png, summary, wav } from "../support/summaries.mjs";

const open = usePages();

const openRuns = (runs, options?) => open([makeRuns(runs)], options);
const button = (page, name) => page.getByRole("button", { name, exact: true });
const tile = (page, run) => page.getByRole("article", { name: run, exact: true });

async function saved(page, trigger) {
  const [download] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return { name: download.suggestedFilename(), content: await readFile(await download.path()) };
}

/** The pixels of a canvas that are plainly of one primary colour: 0 red, 1 green or 2 blue. */
const countPixels = (canvas, channel) =>
  canvas.evaluate((element, wanted) => {
    if (element.width === 0) return 0;
    const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) {
      if (data[i + wanted] > 60 + data[i + ((wanted + 1) % 3)]) count++;
    }
    return count;
  }, channel);

test("histograms are drawn three ways, read out, zoomed, and flag a NaN step", async () => {
  const top = (step) => (step === 5 ? Number.NaN : step + 2);
  const run = Array.from({ length: 9 }, (_, i) => summary.histogram("w", i, [[0, top(i), 10]]));
  const page = await openRuns({ run });
  await expectText(tile(page, "run")).toContain("9 steps NaN at step 5");
  await expectText(page.locator("output")).toBe("step 8 · min 0 · median 5 · max 10");
  for (const mode of ["Heat map", "Percentiles", "Ridges"]) {
    await button(page, mode).click();
    await expect.poll(() => countPixels(page.locator("canvas").first(), 2)).toBeGreaterThan(5000);
  }
  const plot = page.getByRole("img", { name: "Histograms of w" });
  await plot.press("Home");
  await expectText(page.locator("output")).toBe("step 0 · min 0 · median 1 · max 2 10 values");
  await plot.press("+");
  await expectText(tile(page, "run").locator("header")).toBe("run 2 steps");
  expect(decodeURIComponent(page.url())).toContain('histograms_steps={"from":0,"to":1}');
});

test("one control reaches every step of every run's images", async () => {
  const page = await openRuns({
    a: [0, 1, 1000].map((step, i) => summary.images("x", step, png(10 + i, 5))),
    b: [2, 2].map((step, i) => summary.images("x", step, png(20 + i, 5))),
  });
  const captions = expectText(page.locator("figcaption"));
  await captions.toBe("12 × 5 | 21 × 5");
  const [a, b] = await Promise.all(["a", "b"].map((run) => tile(page, run).boundingBox()));
  expect([b.y, b.x > a.x]).toEqual([a.y, true]);

  await page.getByLabel("Step slider").press("ArrowLeft");
  await captions.toBe("11 × 5 | 21 × 5");
  await button(page, "Previous write").click();
  await captions.toBe("11 × 5 | 20 × 5");
  await page.keyboard.press("[");
  await page.keyboard.press("[");
  await captions.toBe("10 × 5");
  await expectText(tile(page, "b")).toBe("b Nothing is logged before step 2.");

  await page.getByLabel("Step", { exact: true }).fill("900");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.url()).toContain("images_step=1000");
  await page.getByLabel("Step slider").fill("30");
  await expect.poll(() => page.getByLabel("Step slider").inputValue()).toBe("2");
});

test("a link names the step and the true size, and an image saves as it was logged", async () => {
  const run = [summary.images("x", 1, png(7, 3)), summary.images("x", 2, png(9, 9))];
  const page = await openRuns({ run }, { fragment: "#v=1&images_step=1&images_size=1" });
  await expectText(page.locator("figcaption")).toBe("7 × 3");
  expect(await page.locator("figure img").boundingBox()).toMatchObject({ width: 7, height: 3 });
  expect(await saved(page, button(page, "Save the file"))).toEqual({
    name: "run_x_step_1_image_1.png",
    content: png(7, 3),
  });
});

test("images are decoded only once they are on screen", async () => {
  const run = Array.from({ length: 50 }, (_, i) => summary.images(`x${i}`, 0, png(4, 4)));
  const page = await openRuns({ run });
  await page.locator("figure img").first().waitFor();
  const last = page.getByRole("region", { name: "x49" });
  expect(await last.locator("img").count()).toBe(0);
  await last.scrollIntoViewIfNeeded();
  await last.locator("img").waitFor();
});

test("a bad image spoils no other, and SVG neither runs nor fetches", async () => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="6">
    <script>top.document.title = "ran"</script><image href="fetched.png"/>
    <rect width="8" height="6" fill="red"/></svg>`;
  const page = await open();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const run = [summary.images("x", 0, "junk", png(3, 3).subarray(0, 20), svg, png(2, 2))];
  await page.locator("input[webkitdirectory]").setInputFiles(makeRuns({ run }));
  await expectText(page.locator("figure")).toBe(
    "These 4 B are not an image of a known type. | " +
      "This PNG image is damaged, or too large for the browser. | 8 × 6 | 2 × 2",
  );
  expect(await countPixels(page.locator("figure canvas"), 0)).toBe(32 * 24);
  expect(await page.title()).not.toBe("ran");
  expect(requests.filter((url) => url.includes("fetched"))).toEqual([]);
});

test("a clip plays, and says what it is", async () => {
  const clip = wav(Array.from({ length: 80_000 }, (_, i) => (i % 2 ? 16384 : 0)));
  const page = await openRuns({ run: [summary.audio("a", 0, clip, "junk")] });
  await expectText(page.locator("figure")).toBe(
    "10 s · 8,000 Hz · mono · peak 0.5 | These 4 B are not audio of a known type.",
  );
  await page.getByRole("button", { name: /^Play/ }).click();
  await expect
    .poll(() => page.locator("audio").evaluate((audio) => audio.currentTime))
    .toBeGreaterThan(0);
});

test("text is Markdown or a table, latest first, and raw shows every character", async () => {
  const page = await openRuns({
    run: [
      summary.text("t", 0, "**bold** <s> <unk>\u200b\r\n\n| a |\n|--:|\n| 1 |"),
      logged("text", "t", 1, "string", [2, 2], ["*w*", "x", "y", Buffer.from([0xff])]),
    ],
  });
  const bodies = page.locator(".text-body");
  await expectText(bodies.first().getByRole("row")).toBe("w x | y \\xff");
  await expectText(bodies.last().locator("strong, td[align=right]")).toBe("bold | 1");
  await expectText(bodies.last()).toContain("<s> <unk>");
  await button(page, "Raw").click();
  await expectText(bodies.last()).toBe("**bold** <s> <unk>U+200B \\r | a | |--:| | 1 |");
});

test("JSON is shown as it was written", async () => {
  const json = '{\n  "head": {\n    "__target__": "*.jpg,*.png"\n  }\n}';
  const page = await openRuns({ run: [summary.text("args", 0, json)] });
  expect(await page.locator(".text-body pre").textContent()).toBe(json);
});

test("text never becomes anything that runs, fetches or styles", async () => {
  const hostile = [
    "<script>document.title = 'ran'</script>",
    "<img src=fetched.png onerror=\"document.title = 'ran'\">",
    "![alt](fetched.png) [link](javascript:void(0)) [near](fetched.html)",
    '<p style="background: url(fetched.png)" class="card" id="view" onclick="1">styled</p>',
    "<style>@import 'fetched.css';</style> <iframe src=fetched.html></iframe> <form><input></form>",
    "a <code><img/src=fetched.png <svg onload=1></code> <table background=fetched.png></table>",
    "[far](https://example.invalid/)",
  ];
  const page = await openRuns({ run: [summary.text("t", 0, hostile.join("\n\n"))] });
  await expectText(page.locator(".markdown")).toContain("[image not loaded: alt]");
  const found = await page
    .locator(".markdown *")
    .evaluateAll((elements) =>
      elements.map((element) => [element.localName, ...element.getAttributeNames()].join(" ")),
    );
  expect(new Set(found)).toEqual(
    new Set(["div", "p", "code", "a", "table", "a href target rel title"]),
  );
  expect(await page.locator(".markdown a[href]").count()).toBe(1);
});

test("text that is very long or tangled is shown raw, and saves whole", async () => {
  const long = `${"word ".repeat(50_000)}end`;
  const page = await openRuns({
    run: [summary.text("long", 0, long), summary.text("tangled", 0, "[*a".repeat(20_000))],
  });
  await expectText(page.getByRole("region", { name: "tangled" })).toContain("Shown raw");
  const card = page.getByRole("region", { name: "long" });
  expect((await saved(page, button(card, "Save the text"))).content.toString()).toBe(long);
  for (const length of [100_000, 200_000]) {
    await expect.poll(async () => (await card.locator("pre").textContent()).length).toBe(length);
    await button(card, "Show more").click();
  }
  await expect.poll(() => card.locator("pre").textContent()).toBe(long);
});

test("PR curves list each run at the threshold", async () => {
  const counts = [
    [4, 4, 0, 0],
    [3, 1, 3, 1],
    [0, 0, 4, 4],
  ];
  const page = await openRuns({
    a: [summary.prCurve("pr", 7, counts)],
    b: [logged("pr_curves", "pr", 7, "float32", [2], [1, 2])],
  });
  const rows = page.locator("tbody tr");
  await expectText(rows.first()).toBe("a 7 0.688 0.750 at 0.50 0.500 0.750 0.750 3 1 3 1");
  await expectText(rows.last()).toContain("This value is float32 [2], and not six rows");
  await page.getByLabel("Threshold", { exact: true }).press("Home");
  await expectText(rows.first()).toContain("0.000 0.500 1.000 4 4 0 0");
  await expect.poll(() => countPixels(page.locator("canvas"), 2)).toBeGreaterThan(100);
});

test("a mesh is drawn in its colours, and turns with the keys", async () => {
  const corners = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
  ];
  const parts = { VERTEX: [corners], FACE: [[[0, 1, 2]]], COLOR: [corners.map(() => [0, 255, 0])] };
  const page = await openRuns({ run: summary.mesh("m", 0, parts) });
  await expectText(page.locator(".card h3")).toBe("m");
  await expectText(page.locator("figcaption")).toContain("3 vertices · 1 face · x 0 to 1");
  const canvas = page.getByRole("img", { name: "Mesh m" });
  await expect.poll(() => countPixels(canvas, 1)).toBeGreaterThan(10_000);
  const before = await countPixels(canvas, 1);
  for (let i = 0; i < 4; i++) await canvas.press("ArrowLeft");
  await expect.poll(() => countPixels(canvas, 1)).toBeLessThan(before * 0.8);
});

test("an unknown plugin's tag opens in the tensor viewer, which keeps its slice", async () => {
  const about = field.bytes(
    9,
    field.bytes(1, field.bytes(1, "mine")),
    field.bytes(2, "Attention"),
    field.bytes(3, "Of the <b>last</b> layer"),
  );
  const values = (first) => Int32Array.of(first, first + 1, first + 2, first + 3);
  const page = await openRuns({
    run: [
      [10, 20].map((first, step) =>
        event.value("t", step, [about, field.bytes(8, ...tensor("int32", [2, 2], values(first)))]),
      ),
      logged("graph_keras_model", "keras", 0, "string", [], ["{}"]),
    ],
  });
  await openView(page, "Tensors");
  await expectText(page.locator(".card-header")).toBe("t Attention: Of the <b>last</b> layer");
  await expectText(page.getByLabel("Tensor viewer").getByRole("gridcell")).toBe(
    "20 | 21 | 22 | 23",
  );
  await page.getByLabel("Tensor viewer").getByRole("textbox").fill("1, :");
  await page.getByRole("button", { name: "Previous step" }).click();
  await expectText(page.getByLabel("Tensor viewer").getByRole("gridcell")).toBe("12 | 13");
  await expectText(page.locator(".facts")).toContain("Max 13");
});

test("plugin assets are listed, however deep, and save", async () => {
  const page = await open([
    makeFolder({
      [EVENT_FILE]: [event.version()],
      "plugins/words/list.tsv": "a\tb\n",
      "plugins/profile/day 1/trace.html": "<p>",
    }),
  ]);
  await openView(page, "Runs");
  await expectText(page.getByLabel("Plugin assets").getByRole("listitem")).toBe(
    "profile/day 1/trace.html | words/list.tsv",
  );
  expect(await saved(page, button(page, "Save profile/day 1/trace.html"))).toEqual({
    name: "trace.html",
    content: Buffer.from("<p>"),
  });
});

test("as a log grows, Latest follows it and a chosen step stays", async () => {
  const records = (step) => [
    summary.images("x", step, png(step, 1)),
    summary.histogram("h", step, [[0, step, 1]]),
  ];
  const folder = makeRuns({ run: [records(1), records(2)] });
  const append = (step) => appendFile(`${folder}/run/${EVENT_FILE}`, Buffer.concat(records(step)));
  const page = await open([folder], { fragment: "#v=1&reload_interval=0.2" });
  await expectText(page.locator("output")).toContain("step 2");
  await append(3);
  await expectText(page.locator("output")).toBe("step 3 · min 0 · median 1.5 · max 3");

  await openView(page, "Images");
  await expectText(page.locator("figcaption")).toBe("3 × 1");
  await page.keyboard.press("[");
  await expectText(page.locator("figcaption")).toBe("2 × 1");
  const address = await page.locator("figure img").getAttribute("src");
  await append(4);
  await expect.poll(() => page.getByLabel("Step slider").getAttribute("max")).toBe("4");
  expect(await page.locator("figure img").getAttribute("src")).toBe(address);
  await button(page, "Latest").click();
  await append(5);
  await expectText(page.locator("figcaption")).toBe("5 × 1");
});
