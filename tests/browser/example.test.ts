// Six journeys that the example is made to show, each from beginning to end.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectLegend, savedFigure, textsOf } from "../support/charts.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startProxy } from "../support/launcher.mjs";
import { startCell } from "../support/notebook.mjs";
import { expectText, openView } from "../support/page.mjs";
import { makeFolder } from "../support/records.mjs";
import { SITE, untilState } from "../support/site.mjs";
import { click, fileAddress, host, saveAsHtml, useVisits } from "../support/visits.mjs";

const EXAMPLE = "public/example-pytorch";
const VERDICT = "The NaN began as +Inf in exp at train.py:78, in layer blocks.0.attn";

const visit = useVisits();
const region = (page, name) => page.getByRole("region", { name, exact: true });
const follow = (scope, name) => scope.getByRole("button", { name }).first().click();

async function openExample(view) {
  const page = await visit((await host(SITE)).address);
  await click(page, "Try an example");
  await untilState(page, "ready");
  if (view) await openView(page, view);
  return page;
}

test("which run is best, what differs in its config, and a figure for a paper", async () => {
  const page = await openExample("Hyperparameters");
  await expectText(page.locator(".hp-verdict p")).toMatch(/^Best by val\/accuracy: lr_0.02 0.4116/);
  await expectText(page.getByRole("tabpanel")).toMatch(/Differing only 1 of 10.* Config .* lr /);
  await openView(page, "Scalars");
  await expectLegend(page, "val/accuracy").toContain("lr_0.02 0.4114 0.1367 0.4116 32");
  expect(textsOf(await savedFigure(page, "val/accuracy"))).toEqual(
    expect.arrayContaining(["val/accuracy", "lr_0.0005", "lr_0.002", "lr_0.02", "lr_0.3"]),
  );
});

test("a run diverged: when it began, the last good checkpoint and the layer that went first", async () => {
  const page = await openExample();
  await follow(page, "See why");
  const finding = page.getByRole("listitem", { name: "NaN or Inf in lr_0.3" });
  for (const sentence of [
    "train/loss is NaN at step 215",
    "train/grad_norm grows from step 195 on",
    "from about 1.62 to 43.6.",
    "The histogram of attention_scores/blocks.0 grows first",
    "lr is 0.3, against 0.0005, 0.002 or 0.02",
    // The weights of step 200 are finite too, but the fall had begun.
    "Last good checkpoint lr_0.3/checkpoints/step-150.pt",
  ])
    await expectText(finding).toContain(sentence);
  await follow(finding, "step-150.pt");
  await expectText(page.getByRole("tabpanel")).toContain("no NaN or Inf");
});

// python/tests/test_wheel.py makes a recording, which needs PyTorch.
test("that run's recording names the line, in the page and in a terminal", async () => {
  const verdict = region(await openExample(), "Verdict");
  await expectText(verdict).toContain(VERDICT);
  await expectText(verdict.locator(".source-excerpt [aria-current=true]")).toContain(".exp()");
  expect((await tensorloupe("why", EXAMPLE)).stdout).toContain(VERDICT);
});

test("why a step is slow, and what fills memory", async () => {
  const page = await openExample("Profile");
  await expectText(region(page, "Verdict")).toMatch(
    /% of each step waits for the data loader.*num_workers/,
  );
  await openView(page, "Memory");
  await expectText(region(page, "Summary")).toMatch(/^Peak 1.6 MB on cpu/);
  const alive = page.getByRole("grid", { name: "Allocations alive" }).getByRole("row");
  await expectText(alive.first()).toMatch(/^\d+ kB \d+ aten::/);
});

test("a notebook follows a job through a resume", async () => {
  const logs = makeFolder({});
  const attempts = readdirSync(`${EXAMPLE}/lr_0.002`).filter((name) => name.includes("tfevents"));
  const write = (name) => cpSync(`${EXAMPLE}/lr_0.002/${name}`, join(logs, "job", name));
  write(attempts[0]);
  const { launcher, html } = await startCell(logs, "--reload_interval=0.2");
  const prefix = `/user/me/proxy/${launcher.port}`;
  const notebook = `http://localhost:${await startProxy(launcher.port, { prefix, keepsHost: true })}/lab`;
  const page = await visit("about:blank");
  await page.route(notebook, (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(notebook);

  const cell = page.frameLocator("iframe");
  await expectLegend(cell, "train/grad_norm").toMatch(/^job .* 85$/);
  write(attempts[1]);
  await expectLegend(cell, "train/grad_norm").toMatch(/^job .* 160$/);
  await openView(cell, "Overview");
  await expectText(region(cell, "Findings")).toContain(
    "restarted from step 405, after reaching step 425",
  );
});

test("a NaN fails a CI job, and a colleague opens one file offline", async () => {
  const failed = await tensorloupe("check", EXAMPLE);
  expect([failed.status, failed.stdout]).toEqual([3, expect.stringContaining(VERDICT)]);
  expect((await tensorloupe("check", EXAMPLE, "--run", "lr_0.0*")).status).toBe(0);

  const file = await saveAsHtml(await openExample("Overview"));
  const colleague = await visit(fileAddress(file), { offline: true });
  await expectText(region(colleague, "Findings")).toMatch(
    /train\/loss is NaN at step 215.*lr is 0.3.*exp at train.py:78/,
  );
});
