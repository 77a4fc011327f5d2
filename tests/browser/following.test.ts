import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dragAcross, expectLegend } from "../support/charts.mjs";
import { curtTrace, DUMP_PREFIX, makeDump } from "../support/dumps.mjs";
import { expectText, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { drop, untilState } from "../support/site.mjs";

const open = usePages();
const OFTEN = { fragment: "#v=1&reload_interval=0.2" };
const ramp = (first, last, slope = 1) =>
  Buffer.concat(event.scalars("loss", first, last, (step) => step * slope));

test("new records appear by themselves, with the default settings", async () => {
  const folder = makeRuns({ run: ramp(0, 9) });
  const page = await open([folder]);
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  appendFileSync(join(folder, "run", EVENT_FILE), ramp(10, 19));
  await expectLegend(page, "loss").toBe("run 19 0 19 20");
});

test("a half-written record is retried, and new files and runs appear and go", async () => {
  const folder = makeRuns({ run: ramp(0, 9) });
  const page = await open([folder], OFTEN);
  const notices = page.getByRole("button", { name: /notice/ });
  appendFileSync(join(folder, "run", EVENT_FILE), ramp(10, 10).subarray(0, 20));
  await expectText(notices).toBe("1 notice");
  appendFileSync(join(folder, "run", EVENT_FILE), ramp(10, 10).subarray(20));
  await expectLegend(page, "loss").toBe("run 10 0 10 11");
  await expectText(notices).toBe("");

  writeFileSync(join(folder, "run", `${EVENT_FILE}.2`), ramp(11, 12));
  mkdirSync(join(folder, "second"));
  writeFileSync(join(folder, "second", EVENT_FILE), ramp(0, 1, 5));
  await expectLegend(page, "loss").toBe("run 12 0 12 13 | second 5 0 5 2");
  rmSync(join(folder, "run"), { recursive: true });
  await expectLegend(page, "loss").toBe("second 5 0 5 2");
});

test("a file replaced as rsync does gives no duplicates and no stale points", async () => {
  const folder = makeRuns({ run: ramp(0, 99) });
  const page = await open([folder], OFTEN);
  const replaceBy = (records) => {
    writeFileSync(join(folder, "incoming"), Buffer.concat([event.version(), records]));
    renameSync(join(folder, "incoming"), join(folder, "run", EVENT_FILE));
  };
  replaceBy(ramp(0, 119));
  await expectLegend(page, "loss").toBe("run 119 0 119 120");
  replaceBy(ramp(0, 139, -1));
  await expectLegend(page, "loss").toBe("run -139 -139 0 140");
  replaceBy(ramp(0, 139, 2));
  await expectLegend(page, "loss").toBe("run 278 0 278 140");
  replaceBy(ramp(0, 4));
  await expectLegend(page, "loss").toBe("run 4 0 4 5");
});

test("zoom and selection stay", async () => {
  const folder = makeRuns({ a: ramp(0, 100), b: ramp(0, 100) });
  const page = await open([folder], OFTEN);
  await page.getByRole("checkbox", { name: "b", exact: true }).uncheck();
  const [from, to] = await dragAcross(page, "loss");
  appendFileSync(
    join(folder, "a", EVENT_FILE),
    Buffer.concat([ramp(101, 200), event.scalar("new", 0, 1)]),
  );
  await expectText(page.locator(".card h3")).toBe("loss | Single values");
  await expectLegend(page, "loss").toBe(`a ${to} ${from} ${to} ${to - from + 1}`);
});

test("a dump is followed too, and its verdict changes with it", async () => {
  const folder = makeDump({ ratio: "RealDiv" }, [
    curtTrace("ratio", false),
    curtTrace("ratio", false),
  ]);
  const page = await open([folder], OFTEN);
  const verdict = page.getByRole("region", { name: "Verdict" });
  await expectText(verdict).toContain("This dump is healthy");
  await page.getByRole("grid", { name: "Traces" }).getByRole("row").nth(1).click();
  appendFileSync(join(folder, `${DUMP_PREFIX}.graph_execution_traces`), curtTrace("ratio", true));
  await expectText(verdict).toContain("began in RealDiv");
  await expectText(page.getByRole("row", { selected: true })).toMatch(/^1 RealDiv/);
});

test("a folder that is still empty opens once the job writes to it", async () => {
  const folder = makeFolder({});
  const page = await open([], OFTEN);
  await drop(page, folder);
  await untilState(page, "error");
  writeFileSync(join(folder, EVENT_FILE), ramp(0, 2));
  await expectLegend(page, "loss").toBe("logs 2 0 2 3");
});

test("a folder that cannot be followed says so, and picking it again updates it", async () => {
  const folder = makeRuns({ run: ramp(0, 9) });
  const page = await open();
  await page.setInputFiles("input[webkitdirectory]", folder);
  await expectLegend(page, "loss").toBe("run 9 0 9 10");
  appendFileSync(join(folder, "run", EVENT_FILE), ramp(10, 19));
  await page.getByRole("button", { name: "Not following" }).click();
  await expectText(page.locator(":popover-open")).toContain("logs cannot be followed");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Pick the folder again" }).click(),
  ]);
  await chooser.setFiles(folder);
  await expectLegend(page, "loss").toBe("run 19 0 19 20");
  expect(await page.getByRole("grid", { name: "Runs" }).getByRole("row").count()).toBe(1);
});
