// The first screen of charts, what can be set for each, and figures.
import { expect, test } from "vitest";
import {
  cardOf,
  dragAcross,
  expectLegend,
  legendOf,
  openFigure,
  savedFigure,
  textsOf,
} from "../support/charts.mjs";
import { hparams } from "../support/hparams.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { event, makeRuns, START_TIME } from "../support/records.mjs";
import { click, fileAddress, saveAsHtml, useVisits } from "../support/visits.mjs";

const open = usePages();
const visit = useVisits();
const ramp = (tag, last, slope = 1) => event.scalars(tag, 0, last, (step) => step * slope);
const strokesOf = (page, title) =>
  legendOf(page, title)
    .locator("tbody path")
    .evaluateAll((paths) => paths.map((path) => getComputedStyle(path).stroke));
const tickColourOf = (page, name) =>
  page.getByRole("checkbox", { name, exact: true }).evaluate((box) => box.style.accentColor);

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Tab");
}

/** The link, once it holds `latest`. */
async function linkOf(page, latest) {
  await expect.poll(() => decodeURIComponent(page.url())).toContain(latest);
  return new URL(page.url()).hash;
}

/** The texts of an SVG that reach beyond its edge or lie on another, as a browser draws it. */
const spoiledTexts = (page, svg) =>
  page.evaluate((source) => {
    const root = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    Object.assign(root.style, { position: "fixed", top: 0, left: 0 });
    const whole = document.body.appendChild(root).getBoundingClientRect();
    const boxes = [...root.querySelectorAll("text")].map((text) => ({
      ...text.getBoundingClientRect().toJSON(),
      text: text.textContent,
    }));
    root.remove();
    const meet = (a, b) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    return boxes
      .filter(
        (box) =>
          box.left < 0 ||
          box.top < 0 ||
          box.right > whole.right ||
          box.bottom > whole.bottom ||
          boxes.some((other) => other !== box && meet(box, other)),
      )
      .map(({ text }) => text);
  }, svg);

test("a labelled figure of three algorithms with five seeds of uneven length reopens from its link", async () => {
  const runs = {};
  for (const [algorithm, slope] of Object.entries({ dqn: 1, ppo: 2, sac: 3 }))
    for (const seed of [0, 1, 2, 3, 4])
      runs[`${algorithm}_seed${seed}`] = event.scalars(
        "reward",
        0,
        60 + 10 * seed,
        (step) => slope * step + seed,
      );
  const folder = makeRuns(runs);
  const page = await open([folder]);
  await openView(page, "Scalars");
  await click(page, "Group");
  await page.getByLabel("Group runs").selectOption({ label: "By a pattern" });
  await page.getByLabel("Group pattern").fill("(.*)_seed");
  await page.getByLabel("Band", { exact: true }).selectOption({ label: "Band: ±1 standard error" });
  await page.keyboard.press("Escape");
  const remark = "5 runs, 4 after step 60, 3 after step 70, 2 after step 80, 1 after step 90";
  // The seeds end at steps 60 to 100, so their last values average slope * 80 + 2.
  await expectLegend(page, "reward").toContain(`ppo (mean of 5) ${remark} 162 0 204 405`);

  await click(page, "Arrange the chart");
  await enter(page, "Y to", "400");
  await page.keyboard.press("Escape");
  await openFigure(page, "reward");
  await enter(page, "Title", "Three algorithms on one task, with five seeds each");
  await enter(page, "X label", "Environment steps");
  await enter(page, "Y label", "Mean return");
  await enter(page, "Name of ppo", "PPO (ours)");
  await page.getByLabel("Colours safe for colour-blind readers").check();
  await enter(page, "Colour of sac", "#123456");
  await page.getByLabel("Figure size").selectOption({ label: "One column, 3.3 in" });
  await click(page, "Close");

  const title = "Three algorithms on one task, with five seeds each";
  const svg = await savedFigure(page, title);
  const text = textsOf(svg).join(" ");
  for (const said of [title, "Environment steps", "Mean return", " 400 "])
    expect(text).toContain(said);
  for (const name of ["dqn", "PPO (ours)", "sac"])
    expect(text).toContain(`${name} (mean of 5): ${remark}.`);
  expect(text).toContain("Bands: ±1 standard error.");
  expect(svg).toMatch(/^<svg [^>]*width="320"/);
  const bands = [...svg.matchAll(/fill="(\S+)"[^>]*opacity="0.18"/g)].map(([, colour]) => colour);
  expect(bands).toEqual(["#0072b2", "#e69f00", "#123456"]);
  expect(await spoiledTexts(page, svg)).toEqual([]);
  const inList = ["dqn_seed0", "PPO (ours)", "sac_seed4"].map((name) => tickColourOf(page, name));
  expect(await Promise.all(inList)).toEqual(await strokesOf(page, title));

  const rows = (await savedFigure(page, title, "CSV")).trimEnd().split("\n");
  expect(rows).toHaveLength(1 + 3 * 405);
  expect(rows[0]).toBe("run,group,tag,line,step,wall_time,x,value,smoothed,superseded");
  expect(
    rows
      .find((row) => /^ppo_seed1,.*,,70,/.test(row))
      .split(",")
      .slice(1, 8)
      .map((cell) => Number(cell) || cell),
  ).toEqual(["PPO (ours)", "reward", "", 70, START_TIME + 70, 70, 141]);

  const reopened = await open([folder], { fragment: await linkOf(page, '"width":320') });
  expect(await savedFigure(reopened, title)).toBe(svg);
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  expect(await savedFigure(saved, title)).toBe(svg);
});

test("losses and scores lead, paired, in whole rows, and single values are a table", async () => {
  const others = ["epoch", "samples_per_second", "learning_rate", "grad_norm"];
  const tags = ["eval/loss", "train/loss", "eval/accuracy", "eval/f1", "eval/runtime"];
  const many = Array.from({ length: 4 }, (_, i) => `layer/norm_${i}`);
  const run = (lr) => [
    hparams.start({ lr }),
    [...tags, ...many, ...others.map((name) => `train/${name}`)].map((tag) => ramp(tag, 9)),
    event.scalar("test/accuracy", 9, lr),
    event.scalar("hp_metric", 0, -1),
  ];
  const named = (lr) => [`outputs/bert-base-uncased/lr_${lr}`, run(lr)];
  const folder = makeRuns(Object.fromEntries([0.25, 0.5].map(named)));
  const page = await open([folder], { viewport: { width: 1440, height: 900 } });
  await openView(page, "Scalars");
  const titles = expectText(page.locator(".card h3"));
  await titles.toMatch(/^train\/loss \+ eval\/loss \| eval\/accuracy \| eval\/f1 \|/);
  await expectText(page.locator(".card h3")).toMatch(
    /runtime \| train\/epoch \| train\/samples_per_second \| Single values$/,
  );
  await expectLegend(page, "train/loss + eval/loss").toMatch(/^lr_0.25: train\/loss 9 0 9 10 \|/);

  const area = await page.locator(".chart-grid").boundingBox();
  const boxes = await page
    .locator(".scalar-card")
    .evaluateAll((cards) => cards.map((card) => card.getBoundingClientRect().toJSON()));
  const begun = boxes.filter(({ top }) => top < area.y + area.height - 1);
  expect(begun.length).toBeGreaterThanOrEqual(6);
  expect(begun.at(-1).bottom).toBeCloseTo(area.y + area.height, 0);
  expect(boxes.at(-1).right).toBeCloseTo(begun.at(-1).right, 0);

  await click(page, "Names and colours");
  await page.getByLabel("Colour runs").selectOption({ label: "Colour by lr" });
  await page.keyboard.press("Escape");
  await expectLegend(page, "eval/f1").toMatch(/^lr_0.25 \(lr=0.25\) /);
  await expect
    .poll(() => strokesOf(page, "eval/f1"))
    .toEqual(["rgb(84, 58, 170)", "rgb(224, 184, 32)"]);

  await cardOf(page, "Single values").scrollIntoViewIfNeeded();
  await expectText(cardOf(page, "Single values").locator("tbody tr")).toBe(
    "test/accuracy 0.25 0.5 | hp_metric -1 -1",
  );
});

test("a chart has its own axes, and zoom links only those of one unit", async () => {
  const byEpoch = Array.from({ length: 10 }, (_, i) =>
    event.scalar("acc", i, i, START_TIME + 100 * (i + 1)),
  );
  const folder = makeRuns({ run: [ramp("a", 1000), ramp("b", 1000), ramp("c", 1000), byEpoch] });
  const page = await open([folder]);
  await click(cardOf(page, "c"), "Arrange the chart");
  await page.getByLabel("Draw this chart").selectOption({ label: "By time since start" });
  await enter(page, "X from", "900");
  await page.keyboard.press("Escape");
  const [from, to] = await dragAcross(page, "a");
  await expectLegend(page, "b").toBe(`run ${to} ${from} ${to} ${to - from + 1}`);
  await expectLegend(page, "c").toBe("run 1000 900 1000 101");
  await expectLegend(page, "acc").toBe("run 9 0 9 10");

  // A zoom without a unit is of every chart, and a pinned chart's key is its tag's.
  const old = await open([folder], { fragment: '#v=1&zoom=[["",2,5]]&pins=["acc"]&full=pin:acc' });
  await expectLegend(old, "acc").toBe("run 5 2 5 4");
  await click(old, "Leave full screen");
  await expectLegend(old, "a").toBe("run 5 2 5 4");
});

test("a formula's mistake is shown at its place, and a sound one is charted and saved", async () => {
  const run = (slope) => [ramp("train/loss", 10, slope), ramp("val/loss", 10, 3 * slope)];
  const page = await open([makeRuns({ a: run(1), b: run(2) })]);
  await openView(page, "Scalars");
  await click(page, "Derive");
  await page.getByLabel("Formula", { exact: true }).fill("val/loss - trian/loss");
  await expectText(page.locator(".formula-mistake mark")).toBe("trian/loss");
  await page.getByLabel("Formula", { exact: true }).fill("val/loss - train/loss");
  await click(page, "Add the chart");
  await expectLegend(page, "val/loss - train/loss").toBe("a 20 0 20 11 | b 40 0 40 11");

  const formula = "val/loss - baseline(val/loss)";
  await click(page, "Edit the formula");
  await page.getByLabel("Formula", { exact: true }).fill(formula);
  await page.getByLabel("Baseline run").selectOption({ label: "Baseline: a" });
  await click(page, "Apply");
  await expectLegend(page, formula).toBe("a 0 0 0 11 | b 30 0 30 11");
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  await expectLegend(saved, formula).toBe("a 0 0 0 11 | b 30 0 30 11");
  expect(textsOf(await savedFigure(saved, formula))).toContain("The baseline is a.");
});
