import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { curtTrace, DUMP_PREFIX, makeDump, trace } from "../support/dumps.mjs";
import { expectText, usePages } from "../support/page.mjs";
import { tensor } from "../support/records.mjs";

const open = usePages();
const EXAMPLE = ["public/example/dump"];

const region = (page, name) => page.getByRole("region", { name, exact: true });
const click = (scope, name) => scope.getByRole("button", { name }).first().click();
const list = (page) => page.getByRole("grid", { name: /^(Traces|Executions)$/ });
const selectedRow = (page) => list(page).getByRole("row", { selected: true });
const title = (page) => page.locator(".details-title");
const expectRowCount = (page) =>
  expect.poll(async () => Number(await list(page).getAttribute("aria-rowcount")));

test("the verdict is there without a click, and its culprit is selected", async () => {
  const page = await open(EXAMPLE);
  const verdict = expectText(region(page, "Verdict"));
  await verdict.toMatch(/^The NaN began as -Inf in Log at train.py:52 Log of zero. Certain/);
  await expectText(region(page, "Verdict").locator(".source-excerpt [aria-current=true]")).toBe(
    "52 log_probabilities = tf.math.log(probabilities)",
  );
  await expectText(region(page, "Verdict")).toMatch(
    /training step 4.*finite, 5 zeros of 128.*log_softmax.*-Inf from Const at train.py:43, absorbed by Softmax/,
  );
  await expectText(selectedRow(page)).toBe("299 Log loss/Log 5 -Inf 128 train.py:52");
  await click(page.getByRole("list", { name: "From the cause to the harm" }), "first NaN");
  await expectText(selectedRow(page)).toMatch(/^300 Mul loss\/mul 3 NaN, 2 -Inf/);
});

test("a PyTorch op has its step, module and forward op, and is found by its module", async () => {
  const page = await open(["public/example-pytorch/lr_0.3/dump"]);
  await expectText(title(page)).toMatch(/^exp .* Name blocks.0.attn \(\w+\) Step \d+ Device cpu/);
  await expectText(region(page, "History")).toMatch(/on a log scale.*first \d+ in step \d+/);
  await page.getByLabel("Search ops").fill("backward of exp");
  await list(page).getByRole("row").filter({ hasText: "backward of exp" }).first().click();
  await click(title(page), "exp at train.py:78");
  await expectText(title(page)).toMatch(/^exp /);
});

test("a dump that cannot tell says how to run again", async () => {
  const page = await open(["tests/fixtures/dumps/buffer-dropped"]);
  await expectText(region(page, "Verdict")).toMatch(
    /Unsure.*circular buffer dropped.*circular_buffer_size=-1/,
  );
});

test("a selection shows its tensor, neighbours, stack and source", async () => {
  const page = await open(EXAMPLE);
  await expectText(region(page, "Output")).toMatch(
    /Dtype float32 Shape rank 2 Elements 128.*NaN 0 -Inf 5 Negative 123 Zero 0/,
  );
  await expectText(region(page, "Inputs")).toBe(
    "Inputs Softmax head/Softmax:0 finite, 5 zeros of 128",
  );
  await expectText(region(page, "Consumers")).toContain("Mul loss/mul 3 NaN, 2 -Inf of 128");
  await expectText(region(page, "Stack")).toMatch(
    /^Stack <module> train.py:149 .*\d+ library frames.*cross_entropy train.py:52 \d+ library frames$/,
  );
  await click(region(page, "Stack"), /^<module>/);
  await expectText(region(page, "Source").locator("[aria-current=true]")).toMatch(/^149 /);
  await click(page, "Copy as a Python traceback");
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(
      /^Traceback \(most recent call last\):\n.*File "\/home\/user\/project\/train.py", line 52, in cross_entropy\n {4}log_probabilities = /s,
    );
  await expectText(region(page, "Neighbourhood").locator("button.is-inf[aria-current=true]")).toBe(
    "Log · -Inf",
  );
  await click(region(page, "Neighbourhood"), "Softmax");
  await expectText(title(page)).toMatch(/^Softmax Trace 298/);
});

test("calls and their traces lead to each other, and calls are marked in the list", async () => {
  const page = await open(EXAMPLE);
  await click(title(page), "call 4 (train_step)");
  await expectText(selectedRow(page)).toMatch(/__inference_train_step_\d+ call 4 1 NaN/);
  await click(title(page), "94 traces");
  await expectText(selectedRow(page)).toMatch(/^282 .* call 4 /);
});

test("back returns to the previous selection, and a link opens on its record", async () => {
  const page = await open(EXAMPLE, { fragment: "#v=1&pane=traces&record=traces+298+0" });
  await expectText(selectedRow(page)).toMatch(/^298 Softmax/);
  await click(title(page), "call 4 (train_step)");
  await expectText(title(page)).toContain("Execution");
  await page.goBack();
  await expectText(selectedRow(page)).toMatch(/^298 Softmax/);
});

test("the history leads to the same tensor in another call", async () => {
  const page = await open(EXAMPLE);
  await expectText(region(page, "History")).toMatch(
    /ran 5 times.*NaN, first 128 at time 5.*-Inf, first 5 at time 4.*negative/,
  );
  await region(page, "History")
    .getByRole("img", { name: "Finite elements", exact: true })
    .click({ position: { x: 40, y: 50 } });
  await expectText(title(page)).toMatch(/^Log Trace \d+ Name loss\/Log Call call 1 /);
});

test("alerts are grouped by op and kind, and can be stepped through", async () => {
  const page = await open(EXAMPLE);
  await expectText(region(page, "Inf: 12 alerts").locator(".side-list button")).toMatch(
    /^Const train.py:43 5 \| SelectV2 train.py:43 4 \| Log train.py:52 1/,
  );
  await expectText(selectedRow(page)).toMatch(/^299 /);
  await click(page, "Next NaN alert");
  await expectText(selectedRow(page)).toMatch(/^300 Mul/);
  await page.keyboard.press("p");
  await expectText(selectedRow(page)).toMatch(/^299 /);
  await click(page, "Previous Inf alert");
  await expectText(selectedRow(page)).toMatch(/SelectV2/);
});

test("the list is filtered by text, type, health and graph", async () => {
  const page = await open(EXAMPLE);
  await expectRowCount(page).toBe(470);
  await page.getByLabel("Op type").selectOption({ label: "Softmax" });
  await expectRowCount(page).toBe(10);
  await page.getByLabel("Search ops").fill("HEAD/");
  await expectRowCount(page).toBe(5);
  await page.getByLabel("Health", { exact: true }).selectOption({ label: "NaN" });
  await expectRowCount(page).toBe(1);
  await page.getByLabel("Health", { exact: true }).selectOption({ label: "Inf" });
  await click(page, "Clear the filter");
  await expectRowCount(page).toBe(470);

  const nested = await open(["tests/fixtures/dumps/cond-branch"]);
  await click(region(nested, "Graphs"), /cond_true/);
  await expectText(list(nested).getByRole("row")).toMatch(/^(\d+ \w+ cond\/[^|]+(\| |$))+$/);
});

test("the source browser counts each line's ops and alerts, and lists them", async () => {
  const page = await open(EXAMPLE);
  await click(region(page, "Verdict"), /^train.py:52$/);
  await expectText(
    page.getByRole("grid", { name: "Source lines" }).getByRole("row", { selected: true }),
  ).toMatch(/^1 op 2 ! 52 log_prob/);
  await expectText(region(page, "Ops of the line")).toBe(
    "Line 52 List its traces (5) Log loss/Log 5 -Inf",
  );
  await click(page, "List its traces");
  await expectRowCount(page).toBe(5);
});

test("SHAPE mode shows shapes", async () => {
  const page = await open(["tests/fixtures/dumps/shapes"]);
  await list(page).getByRole("row").first().click();
  await expectText(region(page, "Output")).toMatch(/Dtype \w+ Shape \[[\d, ]*\]/);
});

test("ten million rows can be reached by keys, wheel, scroll bar and strip", async () => {
  const folder = makeDump({ a: "Mul", z: "Log" }, []);
  const file = join(folder, `${DUMP_PREFIX}.graph_execution_traces`);
  const block = Buffer.concat(Array(100_000).fill(trace("a", 1, [])));
  for (let i = 0; i < 100; i++) appendFileSync(file, block);
  appendFileSync(file, curtTrace("z", true));
  const page = await open([folder]);
  await expectText(selectedRow(page)).toMatch(/^10,000,000 Log/);
  const firstRow = async () =>
    Number(await list(page).getByRole("row").first().getAttribute("aria-rowindex"));

  await list(page).press("ArrowUp");
  await expectText(title(page)).toContain("Trace 9,999,999");
  await list(page).press("Home");
  await expectText(selectedRow(page)).toMatch(/^0 Mul/);
  await list(page).evaluate((element) =>
    element.scrollTo(0, (element.scrollHeight - element.clientHeight) / 2),
  );
  await expect.poll(async () => Math.abs((await firstRow()) - 5_000_000)).toBeLessThan(50);
  const middle = await firstRow();
  await list(page).hover();
  await page.mouse.wheel(0, 72);
  await expect.poll(firstRow).toBe(middle + 3);
  await list(page).evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expectText(list(page).getByRole("row").last()).toMatch(/^10,000,000 Log/);
  await page.getByRole("img", { name: "Health over the whole list" }).click();
  await expectText(selectedRow(page)).toMatch(/^(4,9|5,0)\d\d,\d{3} Mul/);
});

const viewer = (page) => region(page, "Tensor viewer");
const chosen = (page) => viewer(page).getByLabel("Chosen element");

test("a NaN cell of a full tensor is reached, sliced to and saved", async () => {
  const page = await open(["tests/fixtures/dumps/full-tensor"]);
  await expectText(viewer(page)).toMatch(/float32 \[4, 40, 30\].*Min 0 Max 3 .*NaN 3/);
  await click(viewer(page), "Next NaN");
  await expectText(chosen(page)).toBe("[2, 31, 17] = NaN");
  await expectText(viewer(page).getByRole("gridcell", { selected: true })).toBe("NaN");
  await click(viewer(page), "Next NaN");
  await expectText(chosen(page)).toBe("[3, 22, 28] = NaN");

  const slice = viewer(page).getByLabel("Slice, in NumPy notation");
  await slice.fill("9");
  await expectText(viewer(page).getByRole("alert")).toBe(
    "Index 9 is outside axis 0, whose size is 4.",
  );
  // The grid still shows the last slice that could be read, which is not what the box asks for.
  for (const name of [".npy", "CSV"]) {
    expect(await viewer(page).getByRole("button", { name }).isDisabled()).toBe(true);
  }
  await expectText(viewer(page)).not.toContain("Whole tensor");
  await slice.fill("-1, 38, 4:7");
  await expectText(viewer(page)).toContain("Whole tensor, not the slice: 4,800 elements Min 0");
  await expectText(viewer(page).getByRole("gridcell")).toBe("2.983 | NaN | 2.983");
  const saved = async (name) => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      click(viewer(page), name),
    ]);
    return readFileSync(await download.path());
  };
  expect(String(await saved("CSV"))).toMatch(/^2\.98\d+\nnan\n2\.98\d+\n$/);
  const npy = await saved(".npy");
  expect(npy.toString("latin1")).toContain("'descr': '<f4', 'fortran_order': False, 'shape': (3,)");
  expect(npy.readFloatLE(npy.length - 8)).toBeNaN();

  await viewer(page).getByLabel("Index on axis 0").fill("1");
  await expect.poll(() => slice.inputValue()).toBe("1, 38, 4:7");
});

test("the ends of a 64-bit tensor have their own digits", async () => {
  const values = BigInt64Array.of(2n ** 63n - 1n, -(2n ** 53n) - 1n);
  const page = await open([
    makeDump({ ids: "Cast" }, trace("ids", 7, tensor("int64", [2], values))),
  ]);
  await list(page).getByRole("row").click();
  await expectText(viewer(page)).toContain("Min -9007199254740993 Max 9223372036854775807");
  await page.getByText("-9007199254740993 to 9223372036854775807").waitFor();
});

test("every element of 100 million is in reach", async () => {
  const values = new Uint8Array(100_000_000);
  values[values.length - 1] = 200;
  const page = await open([
    makeDump({ big: "Cast" }, trace("big", 7, tensor("uint8", [10_000_000, 10], values))),
  ]);
  await list(page).getByRole("row").click();
  await expectText(viewer(page)).toMatch(/Max 200 Mean 2e-6 .*Zeros 99,999,999/);
  await viewer(page).getByRole("grid").press("End");
  await expectText(chosen(page)).toBe("[9999999, 9] = 200");
  await expectText(viewer(page).getByRole("gridcell", { selected: true })).toBe("200");
  await click(viewer(page), "Histogram");
  await expectText(viewer(page)).toContain("The tallest bar holds 99,999,999 elements");
  await click(viewer(page), "Heat map");
  const cornerOpacity = (canvas) =>
    canvas.getContext("2d").getImageData(canvas.width - 1, canvas.height - 1, 1, 1).data[3];
  await expect.poll(() => viewer(page).getByRole("img").evaluate(cornerOpacity)).toBe(255);
});
