import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { chain, graphDef, graphEvent, node, towers } from "../support/graphs.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { makeFolder, makeRuns } from "../support/records.mjs";

const open = usePages();
const FIXTURES = "tests/fixtures/graphs";

const openGraph = (path, more = "") => open([path], { fragment: `#v=1&view=Graph${more}` });
const box = (page, key) => page.locator(`.graph-box[data-key="${key}"]`);
const details = (page) => page.getByRole("region", { name: "Details" });
const canvas = (page) => page.getByRole("application");
const zoomOf = async (page) =>
  Number.parseInt(await page.getByLabel("Zoom", { exact: true }).innerText(), 10);
const choose = (page, name, label) => page.getByRole("combobox", { name }).selectOption({ label });

async function find(page, text) {
  await page.getByRole("searchbox").fill(text);
  await page.keyboard.press("Enter");
}

async function expectOnScreen(page, key) {
  await expect
    .poll(async () => {
      const [inner, outer] = [await box(page, key).boundingBox(), await canvas(page).boundingBox()];
      const within = (at, extent) =>
        inner[at] >= outer[at] && inner[at] + inner[extent] <= outer[at] + outer[extent];
      return within("x", "width") && within("y", "height");
    })
    .toBe(true);
  expect(await zoomOf(page)).toBeGreaterThanOrEqual(72);
}

test("scopes unfold and fold, and the address brings the same picture back", async () => {
  const page = await openGraph(`${FIXTURES}/session`);
  await box(page, "hidden1/").dblclick();
  await box(page, "hidden1/MatMul").click();
  await expectText(details(page)).toMatch(
    /^MatMul Name hidden1\/MatMul .*float32 \?×32.*features \?×16.*transpose_a false/,
  );
  await expect.poll(() => box(page, "features").getAttribute("data-side")).toBe("upstream");
  await choose(page, "Colour by", "Colour: memory");
  await expect.poll(() => box(page, "hidden1/Relu").textContent()).toMatch(/\d kB/);

  await expect.poll(() => page.url()).toContain("graph_colour=memory");
  const again = await open([`${FIXTURES}/session`], { fragment: new URL(page.url()).hash });
  await expectOnScreen(again, "hidden1/MatMul");
  await canvas(again).press("Escape");
  await expectText(details(again)).toMatch(/^Scope Fold Name hidden1\//);
  await canvas(again).press("Enter");
  await box(again, "hidden1/MatMul").waitFor({ state: "detached" });
  await canvas(again).press("ArrowDown");
  await expectText(details(again)).toMatch(/Name hidden2\//);
});

test("a traced function shows its constants, and its branches can be entered and left", async () => {
  const page = await openGraph(`${FIXTURES}/traced`);
  expect(await page.getByRole("tab").allInnerTexts()).not.toContain("Tensors");
  await box(page, "add").click();
  await details(page).getByRole("button", { name: "offsets" }).click();
  await expectText(page.getByRole("region", { name: "Value" })).toMatch(/1\.5 .*2\.5 .*3\.5/);
  await find(page, "cond");
  await details(page)
    .getByRole("button", { name: /^cond_true/ })
    .click();
  await box(page, "cond/Sqrt").waitFor();
  await page.getByRole("button", { name: "Top" }).click();
  await box(page, "add").waitFor();
});

test("a SavedModel opens on its model, with no notice about its other files", async () => {
  const page = await open([`${FIXTURES}/saved`]);
  await box(page, "MatMul").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
  await page.getByRole("button", { name: "Top" }).click();
  await box(page, "saver_filename").waitFor();

  // Links to the top stay there: this one, and one from before models were entered.
  await expect.poll(() => page.url()).toContain("graph_top=true");
  for (const fragment of [new URL(page.url()).hash, "#v=1&node=saver_filename"])
    await box(await open([`${FIXTURES}/saved`], { fragment }), "saver_filename").waitFor();
});

test("a search goes from function to function, and keeps its list", async () => {
  const page = await openGraph(`${FIXTURES}/traced`);
  await find(page, "cond/identity"); // There is one at the top, and one in each branch.
  await expectText(details(page)).toContain("Name cond/Identity");
  await page.keyboard.press("Enter");
  const [matches, place] = [
    page.getByRole("region", { name: "Matches" }),
    page.locator(".graph-trail [aria-current]"),
  ];
  await expectText(place).toMatch(/^cond_(true|false)/);
  const [first, list] = [await place.innerText(), await matches.innerText()];
  await page.keyboard.press("Enter");
  await expectText(place).not.toBe(first);
  await expectText(details(page)).toContain("Name cond/Identity");
  expect(await matches.innerText()).toBe(list);
});

test("PyTorch's repeated blocks are one box, and the picture pans, zooms and saves", async () => {
  const page = await openGraph(`${FIXTURES}/torch`);
  const series = page.locator(".graph-box", { hasText: "Block[0] … Block[3]" });
  const before = await series.boundingBox();
  const { x, y } = await canvas(page).boundingBox();
  await page.mouse.move(x + 20, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 120, y + 20, { steps: 2 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await series.boundingBox()).x - before.x)).toBe(100);
  await canvas(page).press("+");
  await expect.poll(() => zoomOf(page)).toBe(130);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as SVG" }).click();
  const svg = readFileSync(await (await download).path(), "utf8");
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*Block\[0\] … Block\[3\]/);
  expect(svg).toContain(">2×5×8<");
});

test("names stay text, in the page and in the SVG", async () => {
  const name = "<img src=x onerror=f()>\u0001";
  const page = await openGraph(
    makeFolder({ "graph.pb": graphDef([node("a", "Relu"), node(name, "Relu", ["a"])]) }),
  );
  await page.locator(".graph-box", { hasText: "<img src=x" }).waitFor();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as SVG" }).click();
  const svg = readFileSync(await (await download).path(), "utf8");
  const tags = await page.evaluate(
    (text) =>
      [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("*")].map(
        (at) => at.localName,
      ),
    svg,
  );
  expect(new Set(tags)).toEqual(new Set(["svg", "title", "rect", "g", "path", "text"]));
});

test("the Debugger leads to an op's node, which is coloured by health and leads back", async () => {
  const page = await open(["public/example/dump"]);
  await page.getByRole("button", { name: "Show in the graph" }).click();
  await expectOnScreen(page, "loss/Log");
  const noteOn = (key) =>
    expect.poll(() => box(page, key).locator(".graph-note").first().textContent());
  await noteOn("loss/Log").toBe("Inf");
  await choose(page, "Step or call", "All calls");
  await noteOn("loss/Log").toBe("NaN");
  await expectText(page.getByRole("list", { name: "Legend" })).toMatch(/^Finite Inf NaN/);
  await box(page, "loss/mul").click();
  await expectText(details(page)).toMatch(/Name loss\/mul .*NaN/);
  await page.getByRole("button", { name: "Show the first in the Debugger" }).click();
  await expectText(page.locator(".details-title")).toMatch(/^Mul 3 NaN/);
  await openView(page, "Graph");
  await expectOnScreen(page, "loss/mul");
});

test("a graph of 50,000 nodes opens readable, and search reaches the last", async () => {
  const page = await openGraph(makeRuns({ run: [graphEvent(towers())] }));
  await expectOnScreen(page, "stage_0/");
  await expectText(details(page)).toMatch(/Nodes 50,000/);
  await find(page, "stage_19/block_49/Mul_49");
  await expectOnScreen(page, "stage_19/block_49/Mul_49");
  expect(await page.locator(".graph-box").count()).toBeLessThan(200);
});

test.each([
  ["numbered", (i) => `n${i}`],
  ["unlike", (i) => `${i.toString(36)}x`],
])(
  "a flat chain of 10,000 %s nodes opens readable, and search reaches the last",
  async (_, nameOf) => {
    const page = await openGraph(makeFolder({ "chain.pb": graphDef(chain(10_000, nameOf)) }));
    await expectOnScreen(page, `${nameOf(0)}…100/`);
    const minimap = page.getByRole("img", { name: "Minimap" });
    const { width, height } = await minimap.boundingBox();
    await minimap.click({ position: { x: width / 2, y: height - 2 } });
    await expectOnScreen(page, `${nameOf(9900)}…100/`);
    await find(page, nameOf(9999));
    await expectOnScreen(page, nameOf(9999));
  },
);
