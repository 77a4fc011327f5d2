// Trainings with several parts, attempts or writers.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cardOf, expectLegend, savedFigure, textsOf } from "../support/charts.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns, START_TIME } from "../support/records.mjs";
import { png, summary } from "../support/summaries.mjs";

const open = usePages();
const click = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const notesOf = (page, tag) => expectText(cardOf(page, tag).getByRole("note"));
const findings = (page, name) => expectText(page.getByRole("region", { name }));

/** Steps `first` to `last`, written a second apart from `delay` seconds after the start. */
const losses = (first, last, valueAt, delay = 0) =>
  Array.from({ length: last - first + 1 }, (_, i) =>
    event.scalar("loss", first + i, valueAt(first + i), START_TIME + delay + i),
  );

test("what a resume superseded stays in view, and splits off while the job is followed", async () => {
  const folder = makeFolder({
    [`job/${EVENT_FILE}`]: losses(0, 19, (step) => (step === 15 ? Number.NaN : step)),
    [`job/${EVENT_FILE}.2`]: losses(10, 12, (step) => -step, 100),
  });
  const page = await open([folder], { fragment: "#v=1&reload_interval=0.2" });
  const note = "10 superseded points are drawn faintly, and not counted.";
  await expectLegend(page, "loss").toBe("job -12 -12 9 13");
  await notesOf(page, "loss").toBe(`${note} Split attempts`);
  expect(textsOf(await savedFigure(page, "loss"))).toEqual(expect.arrayContaining([note, "18"]));

  await click(page, "Split attempts");
  const first = "job (attempt 1) NaN at step 15 19 0 19 20";
  await expectLegend(page, "loss").toBe(`${first} | job (attempt 2) -12 -12 -10 3`);
  const more = Buffer.concat(losses(13, 14, (step) => -step, 103));
  appendFileSync(join(folder, "job", `${EVENT_FILE}.2`), more);
  await expectLegend(page, "loss").toBe(`${first} | job (attempt 2) -14 -14 -10 5`);

  await openView(page, "Overview");
  await findings(page, "Runs with NaN or Inf").toMatch(/only in what a restart superseded$/);
  await findings(page, "Runs that restarted").toContain(
    "job Went back to step 10 after step 19, superseding steps 10 to 19. " +
      "In what it superseded, loss is NaN at step 15.",
  );
  await openView(page, "Scalars");
  await page.getByRole("button", { name: "Join job" }).first().click();
  await expectLegend(page, "loss").toBe("job -14 -14 9 15");
  await page.getByLabel("X axis").selectOption({ label: "By wall time" });
  await notesOf(page, "loss").toContain("10 superseded points are part of the line");
});

test("ranks have a line each, and a counter that starts again is drawn as written", async () => {
  const counter = [0, 1, 2, 0, 1, 2].map((step, i) =>
    event.scalar("batch", step, i === 4 ? Number.NaN : i, START_TIME + i),
  );
  const page = await open([
    makeFolder({
      [`job/${EVENT_FILE}.rank0`]: [losses(0, 9, () => 1), counter],
      [`job/${EVENT_FILE}.rank1`]: losses(0, 9, () => 2, 0.5),
    }),
  ]);
  await expectLegend(page, "loss").toBe("job · writer 1 1 1 1 10 | job · writer 2 2 2 2 10");
  await page.getByTitle(/^job · writer 2: .*rank1$/).waitFor();
  await notesOf(page, "batch").toMatch(/^The steps go back.*order of writing\.$/);
  const chart = page.getByRole("img", { name: "batch by order of writing" });
  await chart.press("End");
  await expectText(page.locator(".chart-tooltip")).toBe("job 5 position 5, step 2");

  await openView(page, "Overview");
  await findings(page, "Runs that restarted").toMatch(/none$/);
  await click(page, "batch is NaN at step 1 (position 4 in order of writing)");
  await expectText(page.locator(".chart-mark")).toBe("position 4");
  await page.keyboard.press("Escape");
  await click(page, "Split job into its 2 writers");
  await expectLegend(page, "loss").toBe("job (writer 1) 1 1 1 10 | job (writer 2) 2 2 2 10");
});

test("Keras's two folders are one row, whose parts differ by dashes and are never averaged", async () => {
  const page = await open([
    makeRuns({
      "k_seed1/train": losses(0, 1, () => 1),
      "k_seed1/validation": losses(0, 1, () => 10),
      "k_seed2/train": losses(0, 1, () => 3),
      "k_seed2/validation": losses(0, 1, () => 30),
    }),
  ]);
  const list = page.getByRole("complementary", { name: "Runs" });
  await expectText(list).toBe("2 of 2 shown All None k_seed1 k_seed2");
  await expectLegend(page, "loss").toMatch(/^k_seed1\/train .* k_seed1\/validation /);
  const [train, validation] = await cardOf(page, "loss")
    .locator("tbody path")
    .evaluateAll((paths) =>
      paths.map((path) => [path.getAttribute("stroke"), path.hasAttribute("stroke-dasharray")]),
    );
  expect([train[1], validation]).toEqual([false, [train[0], true]]);

  await click(list, "Parts of k_seed1");
  await list.getByRole("checkbox", { name: "k_seed1/train" }).uncheck();
  const box = list.getByRole("checkbox", { name: "k_seed1", exact: true });
  expect(await box.evaluate((input: HTMLInputElement) => input.indeterminate)).toBe(true);
  await box.check();
  await click(page, "Group");
  await page.getByLabel("Group runs").selectOption({ label: "By a pattern" });
  await page.getByLabel("Group pattern").fill("(.*)_seed");
  await expectLegend(page, "loss").toBe(
    "k/train (mean of 2) 2 1 3 4 | k/validation (mean of 2) 20 10 30 4",
  );
});

test("a tag of which every point is superseded says so, whatever it holds", async () => {
  const lost = [event.scalar("late", 8, 1), summary.images("sample", 8, png(7, 5))];
  const page = await open([
    makeRuns({ run: [losses(0, 9, () => 1), lost, event.start(5), losses(5, 6, () => 2, 100)] }),
  ]);
  await expectLegend(page, "late").toBe("run – – – 0");
  await notesOf(page, "late").toMatch(/^1 superseded point is drawn faintly/);
  await openView(page, "Images");
  await notesOf(page, "sample").toMatch(/^1 superseded value is hidden\./);
  await click(page, "Show");
  await expectText(page.locator("figcaption")).toBe("7 × 5");
});

test("a text log says why a time axis lacks it", async () => {
  const page = await open([makeFolder({ "job/metrics.csv": "step,loss\n0,3\n1,2\n2,1\n" })], {
    fragment: "#v=1&x=wall",
  });
  await notesOf(page, "loss").toBe(
    "Text logs have no wall times, so 3 points are not drawn. Draw by step",
  );
  await click(page, "Draw by step");
  await expectLegend(page, "loss").toBe("job 1 1 3 3");
});
