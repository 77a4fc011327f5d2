import { test } from "vitest";
import { expectText, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";

const open = usePages();
const panel = (name) => ({ fragment: `#v=1&view=Checkpoints&checkpoint_panel=${name}` });
const rowsOf = (page, name) => page.getByRole("grid", { name }).getByRole("row");

test("Health finds the NaN, and the checkpoint in which it began", async () => {
  const page = await open(["tests/fixtures/checkpoints/series"], panel("health"));
  await expectText(rowsOf(page, "Health of the tensors").first()).toMatch(
    /^model\/encoder\/layers\/1\/kernel 1 NaN of 32/,
  );
  await page.getByRole("button", { name: /Scan the series/ }).click();
  await expectText(page.locator(".series-headline p")).toBe(
    "The first bad checkpoint is ckpt-11. The last healthy one is ckpt-10.",
  );
});

test("Compare lists the changes, in either direction", async () => {
  const page = await open(["tests/fixtures/comparisons"], panel("compare"));
  await page.getByRole("searchbox", { name: "Filter tensors" }).fill("stem");
  const rows = rowsOf(page, "Changes of the tensors");
  await expectText(rows).toMatch(/^stem\/filter likely renamed was backbone\/weights; same values/);
  await page.getByRole("button", { name: "Swap the two" }).click();
  await expectText(rows).toMatch(/^backbone\/weights likely renamed was stem\/filter/);
});

test("safetensors are browsed, scanned and compared like any checkpoint", async () => {
  const saved = (...values) => safetensors({ "fc.weight": f32(values), "fc.bias": f32([1]) });
  const folder = makeFolder({
    "checkpoint-9/model.safetensors": saved(3, 4),
    "checkpoint-10/model.safetensors": saved(3, Number.NaN),
  });
  const page = await open([folder], { fragment: "#v=1&view=Checkpoints&object=fc.weight" });
  await expectText(page.getByRole("gridcell").filter({ hasText: /^NaN$/ })).toBe("NaN");
  await page.getByRole("button", { name: "Health", exact: true }).click();
  await expectText(rowsOf(page, "Health of the tensors").first()).toMatch(/^fc\.weight 1 NaN of 2/);
  await page.getByRole("button", { name: "Compare", exact: true }).click();
  await expectText(rowsOf(page, "Changes of the tensors").first()).toMatch(
    /^fc\.weight.*became NaN/,
  );
});

test("a chart marks its checkpoints, a click opens one, and Layers shows which grew first", async () => {
  const saved = (size) =>
    safetensors({ "a.weight": f32([3, 4], [1, 2]), "b.weight": f32([0, size], [1, 2]) });
  const losses = Array.from({ length: 15 }, (_, i) => event.scalar("loss", i + 1, 1 / (i + 1)));
  const folder = makeFolder({
    [`logs/${EVENT_FILE}`]: [event.version(), ...losses],
    "step_5.safetensors": saved(5),
    "step_10.safetensors": saved(50),
    "step_15.safetensors": saved(Number.NaN),
  });
  const page = await open([folder], { fragment: "#v=1&view=Scalars" });
  await page.getByRole("button", { name: "step_10.safetensors, at step 10: healthy" }).waitFor();
  await page.getByRole("button", { name: "step_15.safetensors, at step 15: not healthy" }).click();
  await expectText(rowsOf(page, "Health of the tensors").first()).toMatch(/^b\.weight 1 NaN of 2/);
  await page.getByRole("button", { name: "Layers", exact: true }).click();
  const first = rowsOf(page, "Layers across the series").first();
  await expectText(first).toBe("b.weight 5 50 NaN");
  await page.getByRole("button", { name: "Change", exact: true }).click();
  await expectText(first).toBe("b.weight 900% NaN");
});
