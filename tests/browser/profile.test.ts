import { expect, test } from "vitest";
import { filesOf } from "../support/archives.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { chromeTrace, GEMM, gpuSteps, pickled, SNAPSHOT, twoRanks } from "../support/profiles.mjs";
import { makeFolder } from "../support/records.mjs";

const open = usePages();
const SLOW_LOADER = { "a.pt.trace.json": chromeTrace(gpuSteps()) };

const region = (page, name) => page.getByRole("region", { name, exact: true });
const rows = (page, name) => page.getByRole("grid", { name, exact: true }).getByRole("row");
const lane = (page, name) => page.getByRole("application", { name });

test("a profile opens on its verdict, and a search leads to one kernel and its launch", async () => {
  const page = await open([makeFolder(SLOW_LOADER)]);
  await expectText(region(page, "Verdict")).toMatch(
    /^64% of each step waits for the data loader Input 64% 6.4 ms a step .* num_workers/,
  );
  await page.getByLabel("Search ops").fill("SGEMM");
  await expectText(rows(page, "Ops")).toBe(`9 ms 9 ms 3 ${GEMM}`);
  await expectText(region(page, "Calls of the op")).toMatch(
    /9 ms 3× \[\[64,512\]\] .* 9 ms 3× train.py\(12\): forward/,
  );
  await page.getByRole("button", { name: "Show its longest call" }).click();
  const details = region(page, "Details");
  await expectText(details).toContain(
    `${GEMM} Kind Kernel Length 3 ms Start 6.9 ms After its launch 250 µs Grid [512,1,1]`,
  );
  await expect.poll(() => page.locator("line.is-own").count()).toBe(1);
  await details.getByRole("button", { name: "aten::linear" }).click();
  await expectText(details).toMatch(new RegExp(`^aten::linear .* Launches ${GEMM}`));
});

test("the timeline takes clicks, keys, a zoom and a selection", async () => {
  const page = await open([makeFolder(SLOW_LOADER)]);
  const stream = lane(page, "stream 7, GPU 0");
  const details = region(page, "Details");
  await stream.locator("canvas[width]").waitFor();
  const { x, y, width } = await stream.boundingBox();
  await expect
    .poll(async () => {
      await page.mouse.click(x + width * 0.6, y + 10);
      return details.innerText();
    })
    .toContain("16.9 ms");
  await stream.press("ArrowLeft");
  await expectText(details).toMatch(/^Memcpy HtoD .* Start 16.5 ms/);

  async function drag(from, to) {
    await page.mouse.move(x + width * from, y + 10);
    await page.mouse.down();
    await page.mouse.move(x + width * to, y + 10);
    await page.mouse.up();
  }
  await page.keyboard.down("Shift");
  await drag(0.05, 0.15);
  await page.keyboard.up("Shift");
  await expectText(details).toMatch(/^(3|2\.9\d|3\.0\d) ms selected.* Input 100%/);
  await expect.poll(() => rows(page, "Ops").count()).toBe(1);
  await drag(0.5, 0.75);
  await expect
    .poll(() => decodeURIComponent(page.url()))
    .toMatch(/profile_zoom=\[1[45]\d{3}[.,].*22\d{3}/);
});

test("the slow step is marked, and choosing it sums it up", async () => {
  const page = await open([
    makeFolder({ "a.json": chromeTrace(gpuSteps({ steps: 400, waitUs: 100, slowStep: 350 })) }),
  ]);
  await page.getByRole("button", { name: "Show the slowest" }).click();
  await expectText(rows(page, "Steps").and(page.locator("[aria-selected=true]"))).toBe(
    "ProfilerStep#350 23.7 ms slow",
  );
  await expectText(region(page, "Details")).toMatch(/^23.7 ms selected.* Input 85% 20.1 ms/);
  await expectText(rows(page, "Longest gaps").first()).toMatch(
    /^20.2 ms in enumerate.*, ProfilerStep#350$/,
  );
});

test("ranks stand side by side, and two profiles are compared", async () => {
  const page = await open([makeFolder(twoRanks())]);
  await expectText(rows(page, "Ranks")).toBe("rank 0 9 ms 5.3 ms | rank 1 straggler 9 ms 300 µs");
  await rows(page, "Ranks").last().click();
  await expectText(region(page, "Verdict")).toMatch(/^57% of each step waits for the data loader/);
  await page.getByLabel("Compare with").selectOption({ index: 1 });
  await expectText(rows(page, "Ops by their change")).toContain(
    "−5 ms 5.3 ms 300 µs 1 → 1 ncclDevKernel_AllReduce",
  );
});

test("beside a run, the Overview leads to the bottleneck and Memory opens on the real step", async () => {
  const files = {
    ...filesOf("tests/fixtures/graphs/torch"),
    ...SLOW_LOADER,
    "oom.pickle": pickled(SNAPSHOT),
  };
  const page = await open([makeFolder(files)], { fragment: "#v=1&view=Overview" });
  await region(page, "Bottlenecks").getByRole("button", { name: "64% of each step" }).click();
  await expectText(region(page, "Verdict")).toContain("64% of each step");

  await openView(page, "Memory");
  const alive = rows(page, "Allocations alive");
  await expectText(alive).toBe(
    "2.0 GB 1 aten::linear | 500 MB 1 aten::relu | 1.0 GB allocated before the recording",
  );
  await page.getByRole("slider").press("End");
  await expectText(region(page, "Alive")).toMatch(/^1.0 GB in use on cuda:0 at 30 ms/);

  const owner = page.getByLabel("Profile, run or model");
  await owner.selectOption({ label: "oom.pickle" });
  await expectText(region(page, "Summary")).toContain("An allocation of 9.0 GB failed on cuda:0");
  await expectText(alive.first()).toBe("2.0 GB 1 /home/user/train.py(20): forward");

  await owner.selectOption({ index: 2 });
  await page.getByText("How to record one").click();
  await expectText(page.locator(".memory-how pre")).toContain("profile_memory=True");
});
