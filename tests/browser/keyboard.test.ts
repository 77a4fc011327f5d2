import { expect, test } from "vitest";
import { cardOf, expectLegend } from "../support/charts.mjs";
import { expectText, usePages } from "../support/page.mjs";
import { event, makeRuns } from "../support/records.mjs";

const open = usePages();
const expectTab = (page) => expectText(page.getByRole("tab", { selected: true }));

async function goTo(page, text, first) {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Go to anything" }).fill(text);
  await expectText(page.getByRole("dialog").getByRole("option", { selected: true })).toMatch(first);
  await page.keyboard.press("Enter");
}

test("the palette reaches a tag, a run, an op, a node, a tensor, a view and an action", async () => {
  const page = await open([
    "public/example/logs",
    "public/example/dump",
    "tests/fixtures/checkpoints/series",
  ]);
  await goTo(page, "val loss", /^Tag validation\/loss/);
  await expectText(page.locator(".card h3")).toBe("validation/loss");
  await goTo(page, "run lr_0.03", /^Run .*lr_0.03/);
  await expectLegend(page, "validation/loss").toMatch(/^\S*lr_0.03 [^|]*$/);
  await goTo(page, "op head/Softmax", /^Op head\/Softmax/);
  await expectText(page.locator(".details-title")).toContain("Softmax");
  await goTo(page, "node loss/Log", /^Node loss\/Log/);
  await expectTab(page).toBe("Graph");
  await goTo(page, "tensor encoder kernel", /^Tensor model\/encoder\S*kernel/);
  await expectText(page.getByRole("row", { selected: true })).toContain("kernel");
  await goTo(page, "overv", /^View Overview/);
  await expectTab(page).toBe("Overview");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Go to anything" }).fill("zzzz");
  await expectText(page.getByRole("dialog").getByRole("status")).toContain("Only some of the open");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await goTo(page, "save", /^Action Save as HTML/);
  await page.getByRole("dialog", { name: "Save as HTML" }).waitFor();
});

test("? lists the keys, digits switch tabs, and a chart is read and zoomed by keys", async () => {
  const page = await open([makeRuns({ run: event.scalars("loss", 0, 100, (step) => 2 * step) })]);
  await page.keyboard.press("?");
  await expectText(page.getByRole("dialog", { name: "Keys" })).toContain("Zoom in there");
  await page.keyboard.press("Escape");
  await page.keyboard.press("0");
  await expectTab(page).toBe("Overview");
  await page.keyboard.press("1");

  const chart = cardOf(page, "loss").getByRole("img");
  await chart.press("Home");
  await chart.press("ArrowRight");
  await expectText(page.locator(".chart-tooltip")).toBe("run 2 step 1");
  await chart.press("Home");
  await chart.press("+");
  await expectLegend(page, "loss").toBe("run 0 0 100 51");
  await chart.press("Shift+ArrowRight");
  await expectLegend(page, "loss").toMatch(/ 24 126 52$/);
  await chart.press("-");
  await expectLegend(page, "loss").toMatch(/ 0 200 101$/);
  await chart.blur();
  await expect.poll(() => page.locator(".chart-tooltip").count()).toBe(0);
});
