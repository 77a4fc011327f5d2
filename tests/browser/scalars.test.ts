import { expect, test } from "vitest";
import {
  cardOf,
  dragAcross,
  expectLegend,
  legendOf,
  savedFigure,
  textsOf,
} from "../support/charts.mjs";
import { hparams } from "../support/hparams.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { event, field, makeRuns, metadata, tensor } from "../support/records.mjs";
import { drop } from "../support/site.mjs";

const open = usePages();
const titles = (page) => page.locator(".card h3");
const click = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const ramp = (tag, last, slope = 1) => event.scalars(tag, 0, last, (step) => step * slope);

test("a real PyTorch folder shows its values, its first NaN and its restart", async () => {
  const page = await open(["tests/fixtures/logs/torch"]);
  await page.getByLabel("Filter tags").fill("train/loss");
  await expectLegend(page, "train/loss").toBe(
    "diverged Inf at step 9 NaN at step 18 NaN 2.844 1.979e+35 24 | steady 0.135 0.135 2.844 30",
  );
  expect(await savedFigure(page, "train/loss")).toContain('stroke-dasharray="3 3"');
});

test("runs sort naturally, and keep their colours when filtered or hidden", async () => {
  const page = await open([
    makeRuns({ version_10: ramp("loss", 1), version_2: ramp("loss", 2), other: ramp("loss", 3) }),
  ]);
  const colours = () =>
    legendOf(page, "loss")
      .locator("tbody path")
      .evaluateAll((paths) => paths.map((path) => path.getAttribute("stroke")));
  await expectLegend(page, "loss").toBe("other 3 0 3 4 | version_2 2 0 2 3 | version_10 1 0 1 2");
  const before = await colours();
  expect(new Set(before).size).toBe(3);
  await page.getByLabel("Filter runs").fill("^version_\\d+$");
  await expect.poll(colours).toEqual(before.slice(1));
  await page.getByRole("checkbox", { name: "version_2" }).uncheck();
  await expect.poll(colours).toEqual(before.slice(2));
});

test("cards are grouped by prefix, filtered by a pattern, and drawn only on screen", async () => {
  const many = Array.from({ length: 40 }, (_, i) => ramp(`layer/norm_${i}`, 1));
  const page = await open([makeRuns({ run: [many, ramp("eval/loss", 1), ramp("lr", 1)] })]);
  await expectText(page.locator(".chart-sections b")).toBe(
    "Losses and scores | layer/ | Other tags",
  );
  await page.getByRole("img", { name: "eval/loss by step" }).waitFor();
  expect(await page.getByRole("img", { name: "lr by step" }).count()).toBe(0);
  await cardOf(page, "lr").scrollIntoViewIfNeeded();
  await page.getByRole("img", { name: "lr by step" }).waitFor();
  await page.getByLabel("Filter tags").fill("loss|_3[89]");
  await expectText(titles(page)).toBe("eval/loss | layer/norm_38 | layer/norm_39");
  await click(page, "layer/ 2");
  await expectText(titles(page)).toBe("eval/loss");
});

test("zoom and cursor are linked until they are unlinked", async () => {
  const page = await open([makeRuns({ run: [ramp("a", 1000), ramp("b", 1000, 2)] })]);
  await expectLegend(page, "b").toBe("run 2000 0 2000 1,001");
  const [from, to] = await dragAcross(page, "a");
  await expectLegend(page, "b").toBe(`run ${2 * to} ${2 * from} ${2 * to} ${to - from + 1}`);

  await cardOf(page, "a").getByRole("img").hover();
  await cardOf(page, "b").locator(".chart-cursor").waitFor({ state: "attached" });
  await expectText(legendOf(page, "a").locator("thead")).toMatch(/At \d+/);
  const [, step] = (await legendOf(page, "a").locator("thead").innerText()).match(/At (\d+)/);
  await expectLegend(page, "b").toContain(`run ${2 * step} `);
  await page.mouse.move(0, 0);

  await click(page, "Chart options");
  await page.getByLabel("Link zoom and cursor").uncheck();
  await page.keyboard.press("Escape");
  await dragAcross(page, "a");
  await expectLegend(page, "a").not.toContain("1,001");
  await expectLegend(page, "b").toContain("1,001");
});

test("the tooltip gives the smoothed value beside the raw one", async () => {
  const page = await open(
    [makeRuns({ run: [event.scalar("loss", 0, 1), event.scalar("loss", 1, 4)] })],
    { fragment: "#v=1&smoothing=0.5" },
  );
  const chart = page.getByRole("img", { name: "loss by step" });
  await chart.hover({ position: { x: (await chart.boundingBox()).width - 30, y: 60 } });
  await expectText(page.locator(".chart-tooltip")).toBe("run 3 raw 4, step 1");
});

test("another tag, or time, can be the x axis", async () => {
  const page = await open([makeRuns({ run: [ramp("loss", 600), ramp("epoch", 600, 0.005)] })]);
  await page.getByLabel("X axis").selectOption({ label: "By epoch" });
  await page.getByRole("img", { name: "loss by epoch" }).waitFor();
  expect(textsOf(await savedFigure(page, "loss"))).toEqual(
    expect.arrayContaining(["0.5", "3", "epoch"]),
  );
  await page.getByLabel("X axis").selectOption({ label: "By time since start" });
  expect(textsOf(await savedFigure(page, "loss"))).toEqual(
    expect.arrayContaining(["2m", "10m", "time since start"]),
  );
});

test("the axis hides no outlier until asked, and the log scale is by powers of ten", async () => {
  const page = await open([
    makeRuns({
      run: event.scalars("loss", 0, 99, (step) => (step === 50 ? 1000 : 1 + step / 100)),
    }),
  ]);
  expect(textsOf(await savedFigure(page, "loss"))).toContain("1000");
  await click(page, "Clip outliers");
  expect(textsOf(await savedFigure(page, "loss"))).not.toContain("1000");
  await click(page, "Clip outliers");
  await click(page, "Log");
  expect(textsOf(await savedFigure(page, "loss"))).toEqual(
    expect.arrayContaining(["1", "10", "100", "1000", "loss (log scale)"]),
  );
});

test("a sweep's curves come first, and a run that diverged need not flatten them", async () => {
  const trial = (valueAt) => [
    hparams.start({}),
    event.scalar("hparam/score", 0, 1),
    event.scalars("train/loss", 0, 19, valueAt),
  ];
  const page = await open([
    makeRuns({ a: trial(() => 2), b: trial(() => 3), c: trial((step) => 2 ** step) }),
  ]);
  await openView(page, "Scalars");
  await expectText(titles(page)).toBe("train/loss | Single values");
  expect(textsOf(await savedFigure(page, "train/loss"))).not.toContain("2.4");
  await click(page, "Fit the axis without 1 outlying run");
  await expectText(page.locator(".unflatten")).toBe("");
  expect(textsOf(await savedFigure(page, "train/loss"))).toContain("2.4");
  await openView(page, "Overview");
  await expectText(page.getByRole("region", { name: "Findings" })).toMatch(
    /Diverged c train\/loss rises/,
  );
});

test("on a phone the list of runs is folded until it is wanted", async () => {
  const runs = makeRuns({ a: ramp("loss", 4), b: ramp("loss", 4) });
  const page = await open([], { viewport: { width: 390, height: 800 } });
  await page.setInputFiles("input[webkitdirectory]", runs);
  await expectLegend(page, "loss").toMatch(/^a .* \| b /);
  const choice = page.getByRole("checkbox", { name: "a", exact: true });
  expect(await choice.isVisible()).toBe(false);
  await click(page, "Runs 2 of 2");
  await choice.uncheck();
  await expectLegend(page, "loss").toMatch(/^b [^|]*$/);
});

test("superseded points can be hidden, or made to count", async () => {
  const page = await open([
    makeRuns({
      run: [event.start(0), ramp("loss", 9), event.start(5), event.scalar("loss", 5, -1)],
    }),
  ]);
  await expectLegend(page, "loss").toBe("run -1 -1 4 6");
  expect(await savedFigure(page, "loss")).toContain('opacity="0.4"');
  await click(page, "Chart options");
  await page.getByLabel("Draw what a restart superseded").uncheck();
  await page.keyboard.press("Escape");
  await expectText(page.getByRole("note")).toMatch(/^5 superseded points are hidden\. Show/);
  expect(await savedFigure(page, "loss")).not.toContain('opacity="0.4"');
  await click(page, "Chart options");
  await page.getByLabel("Count superseded points").check();
  await expectLegend(page, "loss").toBe("run · attempt 1 9 0 9 10 | run · attempt 2 -1 -1 -1 1");
});

test("any tags share a chart, and a chart can be pinned or fill the screen", async () => {
  const page = await open([makeRuns({ run: [ramp("train/loss", 2), ramp("valid/loss", 2, 3)] })]);
  await click(page, "Chart options");
  await page.getByLabel("Draw training and validation together").uncheck();
  await page.keyboard.press("Escape");
  await click(cardOf(page, "train/loss"), "Combine with other tags");
  await page.getByRole("checkbox", { name: "valid/loss" }).check();
  await click(page, "Draw on one chart");
  await expectLegend(page, "train/loss + valid/loss").toBe(
    "run: train/loss 2 0 2 3 | run: valid/loss 6 0 6 3",
  );
  await click(page, "Remove this chart");

  await click(cardOf(page, "valid/loss"), "Pin");
  await expectText(titles(page)).toBe("valid/loss | train/loss");
  await cardOf(page, "valid/loss").getByRole("button", { name: "Unpin" }).waitFor();
  const height = async () => (await cardOf(page, "train/loss").boundingBox()).height;
  await click(cardOf(page, "train/loss"), "Full screen");
  await expect.poll(height).toBeGreaterThan(700);
  await page.keyboard.press("Escape");
  await expect.poll(height).toBeLessThan(500);
});

test("a custom_scalars layout gives its multiline and margin charts", async () => {
  const multiline = field.bytes(
    2,
    field.bytes(1, "Both"),
    field.bytes(2, field.bytes(1, "loss/.*")),
  );
  const series = field.bytes(
    1,
    field.bytes(1, "acc"),
    field.bytes(2, "low"),
    field.bytes(3, "high"),
  );
  const margin = field.bytes(2, field.bytes(1, "Bounded"), field.bytes(3, series));
  const layout = tensor("string", [], [field.bytes(2, field.bytes(1, "Mine"), multiline, margin)]);
  const config = event.value("custom_scalars__config__", 0, [
    metadata("custom_scalars"),
    field.bytes(8, ...layout),
  ]);
  const tags = ["loss/a", "loss/b", "not/loss/c", "acc", "low", "high"].map((tag, i) =>
    ramp(tag, 1, i + 1),
  );
  const page = await open([makeRuns({ run: [config, tags] })]);
  await expectLegend(page, "Both").toBe("run: loss/a 1 0 1 2 | run: loss/b 2 0 2 2");
  await expectLegend(page, "Bounded").toBe("run 4 0 4 2");
  expect(await savedFigure(page, "Bounded")).toContain('opacity="0.18"');
});

test("runs are grouped by a pattern or by a hyperparameter", async () => {
  const hparam = (value) => {
    const entry = field.bytes(
      1,
      field.bytes(1, "optimizer"),
      field.bytes(2, field.bytes(3, value)),
    );
    return event.value("_hparams_/session_start_info", 0, [
      metadata("hparams", field.bytes(3, entry)),
    ]);
  };
  const run = (optimizer, value) => [hparam(optimizer), event.scalar("loss", 0, value)];
  const page = await open([
    makeRuns({
      a_seed1: run("sgd", 1),
      a_seed2: run("sgd", 2),
      a_seed3: run("adam", 9),
      b_seed1: run("adam", 5),
    }),
  ]);
  await click(page, "Group");
  await page.getByLabel("Group runs").selectOption({ label: "By a pattern" });
  await page.getByLabel("Group pattern").fill("(.*)_seed");
  await expectLegend(page, "loss").toBe("a (mean of 3) 4 1 9 3 | b 5 5 5 1");
  await page.getByLabel("Line", { exact: true }).selectOption({ label: "Line: median" });
  await expectLegend(page, "loss").toContain("a (median of 3) 2 ");
  await page.getByLabel("Group runs").selectOption({ label: "By optimizer" });
  await expectLegend(page, "loss").toBe(
    "optimizer=sgd (median of 2) 1.5 1 2 2 | optimizer=adam (median of 2) 7 5 9 2",
  );
});

test("a chart saves as SVG and PNG with its legend and axis labels, and names stay text", async () => {
  const page = await open([makeRuns({ "<script>&": ramp("loss", 9) })]);
  const svg = await savedFigure(page, "loss");
  const texts = await page.evaluate(
    (source) =>
      [...new DOMParser().parseFromString(source, "image/svg+xml").querySelectorAll("text")].map(
        (text) => text.textContent,
      ),
    svg,
  );
  expect(texts).toEqual(expect.arrayContaining(["loss", "step", "<script>&"]));
  const png = await savedFigure(page, "loss", "PNG");
  expect([png.subarray(1, 4).toString(), png.readUInt32BE(16)]).toEqual(["PNG", 1800]);
  expect(png.length).toBeGreaterThan(20_000); // A blank picture of that size takes less.
});

test("the view lives in the address: back, forward and a copied link work", async () => {
  const folder = makeRuns({ a: [ramp("loss", 100), ramp("lr", 100)], b: ramp("loss", 100, 2) });
  const page = await open([folder]);
  await page.getByLabel("Filter tags").fill("loss");
  await page.getByRole("checkbox", { name: "a", exact: true }).uncheck();
  const [from, to] = await dragAcross(page, "loss");
  const zoomed = `b ${2 * to} ${2 * from} ${2 * to} ${to - from + 1}`;
  await openView(page, "Runs");
  await page.goBack();
  await expectLegend(page, "loss").toBe(zoomed);
  await page.goBack();
  await expectLegend(page, "loss").toBe("b 200 0 200 101");
  await page.goForward();
  await expectLegend(page, "loss").toBe(zoomed);

  const copy = await open([folder], { fragment: new URL(page.url()).hash });
  await expectText(titles(copy)).toBe("loss");
  await expectLegend(copy, "loss").toBe(zoomed);
});

test("settings persist, and a link with nonsense in it opens on the defaults", async () => {
  const folder = makeRuns({ run: ramp("loss", 9) });
  const page = await open([folder], {
    fragment: "#v=1&smoothing=7&zoom=[[1]]&pins={&view=Nope&shown=3",
  });
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  await page.getByLabel("Smoothing", { exact: true }).fill("0.8");
  await page.getByRole("button", { name: "Close everything" }).click();
  await page.getByRole("button", { name: "Try an example" }).waitFor();
  await drop(page, folder);
  await expect.poll(() => page.getByLabel("Smoothing weight").inputValue()).toBe("0.8");
});

test("clipping leaves out a run that diverged", async () => {
  const runs = { a: ramp("loss", 99), b: ramp("loss", 99, 2), wild: ramp("loss", 99, 1e20) };
  const page = await open([makeRuns(runs)], { fragment: "#v=1&clip=true" });
  const ticks = textsOf(await savedFigure(page, "loss"))
    .map(Number)
    .filter(Number.isFinite);
  expect(ticks).toContain(200);
  expect(Math.max(...ticks)).toBeLessThan(300);
});
