// What people come for, each from beginning to end.
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cardOf, expectLegend } from "../support/charts.mjs";
import { hparams } from "../support/hparams.mjs";
import { huggingFaceSweep } from "../support/hugging-face.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { expectText, openView } from "../support/page.mjs";
import { EVENT_FILE, event, makeRuns, START_TIME } from "../support/records.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import { chainGraph, recordedStep } from "../support/steps.mjs";
import { click, fileAddress, host, saveAsHtml, useVisits } from "../support/visits.mjs";

const visit = useVisits();
const region = (page, name) => page.getByRole("region", { name, exact: true });
const follow = (scope, name) => scope.getByRole("button", { name }).first().click();

async function open(path) {
  const page = await visit((await host(SITE)).address);
  await drop(page, path);
  await untilState(page, "ready");
  return page;
}

test("my loss went NaN: the verdict, my own line and the bad values need no click", async () => {
  const page = await open("public/example/dump");
  const verdict = region(page, "Verdict");
  await expectText(verdict).toContain("The NaN began as -Inf in Log at train.py:52");
  await expectText(verdict.locator(".source-excerpt [aria-current=true]")).toContain("tf.math.log");
  await expectText(region(page, "Inputs")).toContain("5 zeros of 128");
  await expectText(region(page, "Output")).toContain("-Inf 5");
});

test("a sweep of thirty runs: the best setting over its seeds, and a figure", async () => {
  const runs = {};
  for (let width = 1; width <= 10; width++) {
    for (const seed of [0, 1, 2]) {
      // The luckiest single run is not of the best setting.
      const end = width === 2 && seed === 0 ? 0.5 : Math.abs(width - 7) + 1 + seed;
      runs[`w${width}_seed${seed}`] = [
        hparams.start({ width, seed }),
        event.scalars("val_loss", 0, 4, (step) => end + 4 - step),
      ];
    }
  }
  const page = await open(makeRuns(runs));
  await openView(page, "Hyperparameters");
  await expectText(page.locator(".hp-verdict p")).toMatch(
    /w2_seed0 0.5 . Best setting: width=7 2 ± 0.58 .mean ± standard error of 3 seeds/,
  );
  await openView(page, "Scalars");
  await click(page, "Group");
  await page.getByLabel("Group runs").selectOption({ label: "By all but the seed" });
  await page.keyboard.press("Escape");
  await expectLegend(page, "val_loss").toContain("width=7 (mean of 3) 2 ");
  await click(cardOf(page, "val_loss"), "Save the chart");
  const [figure] = await Promise.all([page.waitForEvent("download"), click(page, "Save as SVG")]);
  expect(readFileSync(await figure.path(), "utf8")).toContain("width=7 (mean of 3)");
});

test("a job elsewhere is followed through the launcher, and its restart is told", async () => {
  const folder = makeRuns({ run: event.scalars("loss", 0, 9, () => 3) });
  const page = await visit((await startLauncher([folder, "--reload_interval=0.2"])).address);
  await expectLegend(page, "loss").toBe("run 3 3 3 10");
  const file = join(folder, "run", EVENT_FILE);
  appendFileSync(file, Buffer.concat(event.scalars("loss", 10, 19, () => NaN)));
  await follow(page, "What happened?");
  await expectText(region(page, "Findings")).toContain("loss is NaN at step 10");
  const resumed = Array.from({ length: 20 }, (_, i) =>
    event.scalar("loss", 5 + i, 2, START_TIME + 100 + i),
  );
  writeFileSync(`${file}.2`, Buffer.concat(resumed));
  await expectText(region(page, "Findings")).toMatch(
    /restarted from step 5, after reaching step 19. Also In the attempt before, loss is NaN at step 10/,
  );
  await expectText(region(page, "Findings")).not.toMatch(/NaN or Inf|cannot ask/);
  await follow(page, "restarted from step 5");
  await expectLegend(page, "loss").toMatch(/^run .*2 2 3 25$/);
  await page.getByRole("button", { name: "Split attempts" }).click();
  appendFileSync(`${file}.2`, event.scalar("loss", 25, 1, START_TIME + 120));
  await expectLegend(page, "loss").toBe(
    "run (attempt 1) NaN at step 10 NaN 3 3 20 | run (attempt 2) 1 1 2 21",
  );
});

test("from the first NaN on the curve to the checkpoints and the verdict", async () => {
  const loss = (step) => (step >= 800 ? NaN : step === 300 ? 40 : 2 + Math.sin(step) / 10);
  const job = makeRuns({ train: event.scalars("loss", 0, 999, loss) });
  appendFileSync(join(job, "train", EVENT_FILE), Buffer.alloc(40, 7));
  cpSync("public/example/dump", join(job, "debug"), { recursive: true });
  cpSync("tests/fixtures/checkpoints/series", join(job, "saved"), { recursive: true });
  const page = await open(job);
  await expectText(page.getByRole("tab", { selected: true })).toBe("Debugger");
  await openView(page, "Scalars");
  await follow(page, "What happened?");

  const broken = region(page, "Findings");
  // The checkpoints' numbers end far short of the curve, so they count something else.
  await expectText(broken).toMatch(
    /loss is NaN at step 800.* Last good checkpoint Unknown: .* Log at train.py:52/,
  );
  await expectText(broken).toContain("loss leaps to 40 at step 300");
  await expectText(region(page, "Damage and other notices")).toContain(`train/${EVENT_FILE}`);
  await follow(region(page, "Checkpoint series"), "saved/ckpt-10");
  await expectText(page.getByRole("tabpanel")).toContain("checksums match, no NaN or Inf");
  await page.goBack();
  await follow(broken, "train.py:52");
  await expectText(region(page, "Verdict")).toContain("Log of zero");
  await page.goBack();
  await follow(region(page, "Checkpoint series"), "model/encoder/layers/1/kernel");
  await expectText(page.getByRole("row", { selected: true })).toContain("kernel");
  await page.goBack();
  await follow(broken, "loss is NaN");
  await expectText(page.locator(".is-expanded .chart-mark")).toBe("step 800");
  await expectLegend(page, "loss").toMatch(/NaN at step 800 .* 301$/);
});

test("from a Hugging Face folder's first screen to the config difference and the last good checkpoint", async () => {
  const page = await open(huggingFaceSweep());
  await expectText(page.getByRole("tab", { selected: true })).toBe("Scalars");
  const bar = page.getByRole("complementary", { name: "Gravest finding" });
  await expectText(bar).toMatch(/^hot: train\/loss rises from step 1[23]\d on.* See why$/);
  await page
    .getByRole("tabpanel")
    .getByRole("button", { name: /^hot: train\/loss rises/ })
    .waitFor();
  await follow(bar, "See why");

  await expectText(region(page, "Best run and key curves")).toMatch(/^Best run warm: eval\/loss/);
  const finding = page.getByRole("listitem", { name: "Diverged in hot" });
  await expectText(finding).toContain(
    "Config Compared with the healthy runs cool and warm: learning_rate is 0.03, against 0.001 or 0.003 " +
      "Last good checkpoint hot/checkpoint-100, of step 100. A scan found no NaN, Inf or damage in it.",
  );
  await finding.getByRole("img", { name: "train/loss by step" }).waitFor();
  await follow(finding, "hot/checkpoint-100");
  await expectText(page.getByRole("tab", { selected: true })).toBe("Checkpoints");
  await expectText(page.getByRole("tabpanel")).toContain("no NaN or Inf");
});

test("out of memory: what is alive at the peak, and the batch that fits", async () => {
  const page = await open(makeRuns({ planned: chainGraph(), traced: recordedStep() }));
  await openView(page, "Memory");
  await expectText(region(page, "Summary")).toContain("Peak 9.0 GB on GPU:0");
  const alive = page.getByRole("grid", { name: "Tensors alive" }).getByRole("row");
  await expectText(alive.first()).toContain("5.0 GB net/first/kept:0");
  await page.getByRole("combobox").first().selectOption({ label: "planned" });
  await page.getByLabel("Budget").fill("6 GB");
  await expectText(region(page, "Summary")).toContain("that fits in 6.0 GB is 500,000");
});

test("a colleague opens my file offline, on the view that I had", async () => {
  const ramp = (tag) => event.scalars(tag, 0, 100, (step) => step);
  const page = await open(makeRuns({ a: [ramp("loss"), ramp("lr")], b: ramp("loss") }));
  await page.getByLabel("Filter tags").fill("loss");
  await cardOf(page, "loss").getByRole("img").press("+");
  await expectLegend(page, "loss").toBe("a 75 25 75 51 | b 75 25 75 51");
  const colleague = await visit(fileAddress(await saveAsHtml(page)), { offline: true });
  await expectLegend(colleague, "loss").toBe("a 75 25 75 51 | b 75 25 75 51");
  expect(await cardOf(colleague, "lr").count()).toBe(0);
});
