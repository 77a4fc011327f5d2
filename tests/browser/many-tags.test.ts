import axe from "axe-core";
import { expect, test } from "vitest";
import { expectText, usePages } from "../support/page.mjs";
import { event, makeRuns } from "../support/records.mjs";

const open = usePages();

/** 200 layers with two statistics each. The gradient of layer 7 grows from step 6. */
function layers() {
  const records = Array.from({ length: 200 }, (_, layer) => [
    event.scalars(`layer_${layer}/grad_norm`, 0, 9, (step) => (layer === 7 && step > 5 ? 16 : 2)),
    event.scalars(`layer_${layer}/rms`, 0, 9, () => 1),
  ]);
  return makeRuns({ run: records });
}

async function seriousFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
  return violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id);
}

test("statistics by layer go by their endings, and a long choice is searched", async () => {
  const page = await open([layers()], { fragment: "#view=Scalars" });
  await expectText(page.locator(".chart-sections button")).toBe("*/grad_norm 200 | */rms 200");
  await page.getByRole("button", { name: "X axis" }).click();
  const rows = page.getByRole("grid", { name: "X axis" }).getByRole("row");
  await rows.first().waitFor();
  expect(await rows.count()).toBeLessThan(30);
  expect(await seriousFaults(page)).toEqual([]);
  await page.getByLabel("Search", { exact: true }).fill("layer_150/");
  await expectText(rows).toBe("By layer_150/grad_norm | By layer_150/rms");
  await rows.last().click();
  await expect
    .poll(() => new URLSearchParams(page.url().split("#")[1]).get("x"))
    .toBe("tag:layer_150/rms");
});

test("cards far below wait until they are scrolled to", async () => {
  const tags = Array.from({ length: 200 }, (_, i) =>
    event.scalars(`g${i % 4}/t${i}`, 0, 1, () => 1),
  );
  const page = await open([makeRuns({ run: tags })], { fragment: "#view=Scalars" });
  const grid = page.locator(".chart-grid[aria-busy=false]");
  await grid.waitFor();
  expect(await page.locator(".scalar-card").count()).toBeLessThan(150);
  const countAtEnd = async () => {
    await page.locator(".chart-grid").evaluate((one) => one.scrollTo(0, one.scrollHeight));
    return page.locator(".scalar-card").count();
  };
  await expect.poll(countAtEnd).toBe(200);
});

test("the heat map reads out a layer's growth, and leads to its chart", async () => {
  const page = await open([layers()], { fragment: "#view=Scalars" });
  await page.getByRole("button", { name: "Heat map" }).click();
  await page.getByText("16 times").waitFor();
  await page.getByRole("img", { name: "Heat map of 200 tags" }).focus();
  for (const key of Array(8).fill("ArrowDown").concat(Array(6).fill("ArrowRight")))
    await page.keyboard.press(key);
  await expectText(page.locator(".heat-footer output")).toBe(
    "layer_7/grad_norm · step 6 · 16, 8 times the 2 of its first nonzero points",
  );
  expect(await seriousFaults(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await expectText(page.locator(".is-expanded h3")).toBe("layer_7/grad_norm");
});
