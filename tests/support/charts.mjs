import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { expectText } from "./page.mjs";

export const cardOf = (page, title) => page.getByRole("region", { name: title, exact: true });

/** Each row reads: run, any flags, last, min, max, points. */
export const expectLegend = (page, title) => expectText(cardOf(page, title).locator("tbody tr"));

/** Zooms a chart to about its second quarter, and returns the steps that the address then holds. */
export async function dragAcross(page, title) {
  const { x, y, width } = await cardOf(page, title).getByRole("img").boundingBox();
  const zoomOf = () => new URLSearchParams(new URL(page.url()).hash.slice(1)).get("zoom");
  const before = zoomOf();
  await page.mouse.move(x + width * 0.3, y + 80);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.5, y + 80);
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await expect.poll(zoomOf).not.toBe(before);
  return JSON.parse(zoomOf()).at(-1).slice(1);
}

export async function savedFigure(page, tag, format = "SVG") {
  await cardOf(page, tag).getByRole("button", { name: "Save the chart" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: `Save as ${format}` }).click(),
  ]);
  await page.keyboard.press("Escape");
  return readFileSync(await download.path(), format === "SVG" ? "utf8" : null);
}

export const textsOf = (svg) => [...svg.matchAll(/<text[^>]*>([^<]*)/g)].map((match) => match[1]);
