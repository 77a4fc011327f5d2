import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectText, usePages } from "../support/page.mjs";
import { makeRuns } from "../support/records.mjs";
import {
  attr,
  CPU,
  chainGraph,
  func,
  GPU,
  graphEvent,
  input,
  node,
  recordedStep,
  traceEvent,
  trainingGraph,
} from "../support/steps.mjs";

const open = usePages();
const openMemory = (...records) =>
  open([makeRuns({ run: records })], { fragment: "#v=1&view=Memory" });

const region = (page, name) => page.getByRole("region", { name, exact: true });
const heading = (page) => region(page, "Alive").getByRole("heading");
const rows = (page, name) => page.getByRole("grid", { name }).getByRole("row");

test("a recorded step opens on the worst device's peak, with scopes and idle tensors", async () => {
  const page = await openMemory(recordedStep());
  await expectText(region(page, "Summary")).toContain("Peak 9.0 GB on GPU:0");
  await expectText(page.getByRole("button", { name: /worst device/ })).toContain("GPU:0");
  await expectText(rows(page, "Tensors alive").first()).toBe(
    "5.0 GB net/first/kept:0 uint8 [5000000000] Exp loss 800 µs",
  );
  await expectText(rows(page, "Slowest ops").first()).toBe("300 µs net/second/slow");

  await page.getByRole("button", { name: "net/", exact: true }).click();
  await expectText(rows(page, "Totals by scope")).toBe("5.0 GB first/ | 4.0 GB second/");
  await page.getByRole("button", { name: "To swap or recompute" }).click();
  await expect.poll(() => rows(page, "Tensors alive").count()).toBe(1);

  await page.getByRole("button", { name: "net/first/kept:0" }).click();
  await expect.poll(() => page.url()).toMatch(/view=Graph.*node=net\/first\/kept/);
});

test("a click or a key picks an instant, and a drag zooms", async () => {
  const page = await openMemory(recordedStep());
  const track = page.getByRole("slider", { name: "Instant on GPU:0" });
  await expectText(heading(page)).toContain("at its peak");
  const { x, y, width } = await track.boundingBox();
  await page.mouse.click(x + width * 0.8, y + 30);
  await expectText(heading(page)).toMatch(/^6\.0 GB alive on GPU:0 at (79|80)\d µs/);
  await track.press("ArrowLeft");
  await track.press("Home");
  await expectText(heading(page)).toBe("0 B alive on GPU:0 at 0 µs");
  await track.press("ArrowRight");
  await expectText(heading(page)).toBe("5.0 GB alive on GPU:0 at 60 µs");

  await page.mouse.move(x + width * 0.25, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.5, y + 30);
  await page.mouse.up();
  await expect
    .poll(() => decodeURIComponent(page.url()))
    .toMatch(/memory_zoom=\[2[45]\d,(49|50)\d\]/);
});

test("the timeline saves as a Chrome trace", async () => {
  const page = await openMemory(recordedStep());
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save trace" }).click();
  const { traceEvents } = JSON.parse(readFileSync(await (await saving).path(), "utf8"));
  const { pid } = traceEvents.find(({ ph, args }) => ph === "M" && args.name === GPU);
  const own = (phase) => traceEvents.filter((each) => each.ph === phase && each.pid === pid);
  expect(own("X")).toHaveLength(4);
  expect(own("X")[2]).toMatchObject({ name: "net/second/slow", ts: 400, dur: 300 });
  expect(Math.max(...own("C").map(({ args }) => args.bytes))).toBe(9e9);
});

test("a graph without timings gets an estimate, what-ifs and a way to record", async () => {
  const page = await openMemory(chainGraph(), traceEvent("step1", [], [CPU]));
  const summary = region(page, "Summary");
  await expectText(summary).toMatch(/Estimated peak 12 kB .* 0 of 3 tensors have unknown sizes/);
  await page.getByText("How to record one").click();
  await expectText(summary).toContain("add_run_metadata");

  await page.getByLabel("Batch").fill("1000");
  await expectText(summary).toContain("Estimated peak 12 MB on CPU:0 for a batch of 1,000");
  await page.getByLabel("Budget").fill("much");
  await expectText(summary).toContain("The budget must be a size");
  await page.getByLabel("Budget").fill("6 GB");
  await expectText(summary).toContain("The largest batch that fits in 6.0 GB is 500,000");
  await page.getByRole("button", { name: "Show that batch" }).click();
  await expectText(summary).toContain("Estimated peak 6.0 GB");
  await expectText(summary).toContain("for the forward pass alone");
});

test("variables stand beside the peak, and count against a budget", async () => {
  const page = await openMemory(trainingGraph());
  const summary = region(page, "Summary");
  await expectText(summary).toMatch(
    /peak 8\.0 MB .* Total 16 MB on CPU:0, with the 12 MB that variables/,
  );
  await expectText(region(page, "Timeline")).toContain("peak 8.0 MB variables 12 MB");
  await page.getByLabel("Budget").fill("10 MB");
  await expectText(summary).toContain("Not even a batch of 1 fits in 10 MB");
});

test("a tensor inside nested functions leads to its node there", async () => {
  const call = (from, callee) => node("call", "PartitionedCall", [from], { f: attr.func(callee) });
  const body = [node("deep", "Exp", ["x"]), node("sum", "AddV2", ["deep:y:0", "x"])];
  const functions = [
    func("outer", [call("x", "inner")], "call:output:0"),
    func("inner", body, "sum:z:0"),
  ];
  const page = await openMemory(graphEvent([input("x", [1000]), call("x", "outer")], functions));
  await rows(page, "Tensors alive")
    .getByRole("button", { name: /deep:0$/ })
    .click();
  await expectText(page.getByRole("navigation", { name: "Which graph" })).toMatch(/Top inner$/);
  await expectText(page.locator(".graph-details")).toMatch(/Exp.*deep|deep.*Exp/);
});
