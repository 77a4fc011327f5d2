import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { curve, hparams } from "../support/hparams.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, makeRuns } from "../support/records.mjs";

const openPage = usePages();

async function open(layout, fragment = "") {
  const page = await openPage([makeRuns(layout)], { fragment });
  await openView(page, "Hyperparameters");
  return page;
}

const SWEEP = {
  version_10: [hparams.start({ clip: 5, data: "a", lr: 0.1 }), curve("val_loss", 4, 1, 2)],
  version_2: [hparams.start({ clip: "None", data: "a", lr: 0.001 }), curve("val_loss", 3, 8, NaN)],
  version_3: [hparams.start({ data: "a", lr: 0.01 }), curve("val_loss", 7, 6, 5)],
};

const rows = (page) =>
  page
    .getByRole("row")
    .filter({ has: page.getByRole("checkbox", { name: /^Show (?!the listed)/ }) });
const expectRows = (page) => expectText(rows(page));
const expectNames = (page) => expectText(page.locator(".hp-row .hp-name > .clipped"));
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("it opens on last, best and step of best beside the settings that differ, in natural order", async () => {
  const page = await open(SWEEP);
  await expectRows(page).toBe(
    "version_2 3 0 NaN None 0.001 | version_3 5 2 5 – 0.01 | version_10 1 1 2 5 0.1",
  );
  await expectText(page.locator(".hp-verdict p")).toBe("Best by val_loss: version_10 1");
  await page.getByLabel("Differing only").uncheck();
  await expectRows(page).toMatch(/^version_2 3 0 NaN None a 0.001 \|/);
});

test("goal, order and filters live in the address", async () => {
  const page = await open(SWEEP);
  await page.getByRole("button", { name: /Switch to the maximum/ }).click();
  await press(page, "Best");
  await expectRows(page).toMatch(/^version_2 8 1 NaN .* version_3 7 0 5 .* version_10 4 0 2 /);
  await page.getByLabel("Filter lr").fill(">0.001");
  await expectNames(page).toBe("version_3 | version_10");
  const copy = await open(SWEEP, new URL(page.url()).hash);
  await expectRows(copy).toMatch(/^version_3 7 0 5 .* version_10 4 0 2 /);
  await page.goBack();
  await expectNames(page).toBe("version_2 | version_3 | version_10");
});

test("a link with nonsense in it falls back to the defaults", async () => {
  const page = await open(
    SWEEP,
    '#hp_metrics=["gone"]&hp_sort=-gone&hp_filters={"a":1}&hp_goals=[[1]]',
  );
  await expectRows(page).toMatch(/^version_2 3 0 NaN/);
});

test("without hyperparameters it compares the chosen metrics, purged or not", async () => {
  const layout = { a: [event.start(0), curve("loss", 2, 1), curve("lr", 7), event.start(1)] };
  const page = await open(layout);
  await expectRows(page).toBe("a 2 0 2");
  await page.getByTitle("Choose metrics").click();
  await page.getByRole("checkbox", { name: "lr", exact: true }).check();
  await expectRows(page).toBe("a 2 0 2 7 0 7");
  await expectRows(await open(layout, "#purge=false")).toBe("a 1 1 1");
});

test("a declared metric is found through its group", async () => {
  const page = await open({
    ".": hparams.experiment(["validation", "gain"]),
    trial: [hparams.start({ units: 4 }), hparams.failure()],
    "trial/train": curve("gain", 1, 2),
    "trial/validation": curve("gain", 4, 3, 5),
  });
  await expectRows(page).toBe("trial failed 3 1 5 4");
  await expectText(page.locator(".hp-verdict p")).toContain("if lower is better, which is a guess");
  await page.getByRole("button", { name: /Switch to the maximum/ }).click();
  await expectText(page.locator(".hp-verdict p")).toBe("Best by validation/gain: trial 5");
});

test("the result of add_hparams stands beside the curves of its parent", async () => {
  const call = [hparams.experiment(["", "acc"]), hparams.start({ lr: 2 }), curve("acc", 0.5)];
  const page = await open({ a: curve("loss", 3, 1, 2), "a/1700000000.5": call });
  await expectRows(page).toBe("a 0.5 1 1 2 2");
});

test("a noisy metric ranks runs and settings by the mean of its last points", async () => {
  const run = (lr, seed, reward) => [
    hparams.start({ lr, seed, output_dir: `out${lr}${seed}` }),
    event.scalars("episodic_return", 0, 19, reward),
  ];
  const page = await open({
    a0: run(1, 0, (step) => (step === 5 ? 100 : 1)),
    a1: run(1, 1, () => 3),
    b0: run(2, 0, () => 4),
    b1: run(2, 1, () => 8),
  });
  await expectText(page.locator(".hp-setting")).toContain("lr=1 51.5 ± 49");
  await press(page, "Mean of last");
  await expectRows(page).toMatch(/^b1 8 0 8 8 2 1 out21 \| b0 /);
  await press(page, "All 2 settings");
  await expectText(page.locator(".hp-settings tbody tr")).toBe("lr=2 6 2 2 | lr=1 2 1 2");
});

test("names from a log stay text", async () => {
  const values = [
    ["__proto__", "<b>x</b>"],
    ["constructor", 1],
  ];
  const page = await open({
    a: [hparams.start(values), curve("__proto__", 2, 3)],
    b: hparams.start({}),
  });
  await expectRows(page).toBe("a 2 0 3 <b>x</b> 1 | b – – – – –");
  await page.getByLabel("Filter __proto__", { exact: true }).fill("<b>");
  await expectNames(page).toBe("a");
});

test("the keyboard chooses runs for all views, in the same colours", async () => {
  const page = await open(SWEEP);
  const colourOf = (box) => box.evaluate((element) => element.style.accentColor);
  const colour = await colourOf(page.getByLabel("Show version_3"));
  await page.getByRole("grid").focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter", "End", " "]) await page.keyboard.press(key);
  await openView(page, "Scalars");
  const box = (name) => page.getByRole("checkbox", { name, exact: true });
  const ticks = await Promise.all([2, 3, 10].map((n) => box(`version_${n}`).isChecked()));
  expect(ticks).toEqual([false, true, true]);
  expect(await colourOf(box("version_3"))).toBe(colour);
});

test("dragging along a parallel axis filters the table, and a click clears that", async () => {
  const page = await open(SWEEP);
  await press(page, "Parallel coordinates");
  await expectText(page.locator(".hp-axis h3")).toBe("clip | lr | val_loss");
  await expectText(page.locator(".hp-axis").first().locator(".hp-tick")).toBe(
    "no value | None | 5",
  );
  const grip = page.locator(".hp-grip").nth(1);
  const { x, y, height } = await grip.boundingBox();
  await page.mouse.move(x + 10, y + 2);
  await page.mouse.down();
  await page.mouse.move(x + 10, y + height * 0.6);
  await page.mouse.up();
  await expectNames(page).toBe("version_3 | version_10");
  expect(await page.getByLabel("Filter lr").inputValue()).toBe("0.01..0.1");
  await grip.click();
  await expectNames(page).toBe("version_2 | version_3 | version_10");
});

test("a dot of the scatter plot lies at its run's values, and selects its row", async () => {
  const page = await open(SWEEP);
  await press(page, "Scatter plot");
  const rule = (axis, text) =>
    page.locator(`.hp-rule-${axis}`).filter({ hasText: text }).boundingBox();
  const [{ x }, { y }] = await Promise.all([rule("x", /^0\.01$/), rule("y", /^5$/)]);
  await page.mouse.click(x, y);
  await expectText(page.getByRole("tooltip")).toBe("version_3 clip – lr 0.01 val_loss (best) 5");
  await expectText(page.getByRole("row", { selected: true })).toMatch(/^version_3 /);
});

test("figures and hyperparameters follow a log that grows", async () => {
  const logs = makeRuns({ a: curve("loss", 3, 2) });
  const page = await openPage([logs], { fragment: "#view=Hyperparameters&reload_interval=0.2" });
  await expectRows(page).toBe("a 2 1 2");
  const more = [event.scalar("loss", 2, 1), event.scalar("loss", 3, 4), hparams.start({ lr: 9 })];
  appendFileSync(join(logs, "a", EVENT_FILE), Buffer.concat(more));
  await expectRows(page).toBe("a 1 2 4 9");
});

test("of 1,000 runs it lays out a screenful, and ranks all", async () => {
  const run = (i) => [
    `r${i}`,
    [hparams.start({ seed: i }), curve("loss", 2000, 1 + Math.abs(i - 777))],
  ];
  const page = await open(Object.fromEntries(Array.from({ length: 1000 }, (_, i) => run(i))));
  await press(page, "Best");
  await expectNames(page).toMatch(/^r777 \| r776 \| r778 /);
  expect(await page.getByRole("row").count()).toBeLessThan(60);
  await page.getByRole("grid").press("End");
  await expectText(page.getByRole("row", { selected: true })).toMatch(/^r0 778 /);
});
