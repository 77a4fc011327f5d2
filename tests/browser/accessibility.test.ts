import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect, test } from "vitest";
import { hparams } from "../support/hparams.mjs";
import { openView, usePages } from "../support/page.mjs";
import { chromeTrace, gpuSteps } from "../support/profiles.mjs";
import { event, makeRuns } from "../support/records.mjs";
import { drop, untilState } from "../support/site.mjs";
import { recordedStep } from "../support/steps.mjs";
import { logged, png, summary, wav } from "../support/summaries.mjs";

const open = usePages();

/** What each view shows last, so that it is judged with its data in place. */
const READY = {
  Overview: "text=the last that passes the scan",
  Debugger: ".source-excerpt",
  Scalars: ".scalar-legend tbody tr",
  Histograms: "main canvas",
  Images: "main img",
  Audio: "main canvas",
  Text: "text=Some words",
  Checkpoints: "[role=row]",
  Hyperparameters: ".hp-verdict p",
  Profile: "text=Show its longest call",
  Graph: ".graph-body",
  Memory: "[aria-label='Allocations alive'] [role=row]",
  "PR Curves": "main canvas",
  Meshes: "main .card",
  Projector: "main canvas",
  Tensors: ".card [role=row]",
  Runs: "[role=row]",
};

function everyKindOfData() {
  const run = (rate) => [
    hparams.start({ rate }),
    event.scalars("loss", 0, 9, (step) => (step > 7 && rate > 1 ? NaN : rate / (step + 1))),
    summary.histogram("weights", 0, [[0, 1, 5]]),
    summary.images("picture", 0, png(8, 8)),
    summary.audio("sound", 0, wav([0, 0.5, -0.5])),
    summary.text("note", 0, "Some words"),
    summary.prCurve("pr", 0, [
      [1, 1, 0, 0],
      [1, 0, 1, 0],
    ]),
    summary.mesh("cloud", 0, {
      VERTEX: [
        [
          [0, 0, 0],
          [1, 1, 1],
        ],
      ],
    }),
    logged("", "matrix", 0, "float32", [2, 2], [1, 2, 3, NaN]),
  ];
  const folder = makeRuns({ a: [run(1), recordedStep()], b: run(2) });
  cpSync("public/example/dump", join(folder, "dump"), { recursive: true });
  cpSync("tests/fixtures/checkpoints/series", join(folder, "saved"), { recursive: true });
  writeFileSync(join(folder, "gpu.trace.json"), chromeTrace(gpuSteps()));
  return folder;
}

/** The serious and critical faults of the page as it is, in both themes. */
async function faultsOf(page, place) {
  const faults = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    // Only contrast depends on the theme.
    const only = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
    const { violations } = await page.evaluate((options) => globalThis.axe.run(options), {
      ...only,
      resultTypes: ["violations"],
      preload: false,
    });
    for (const { id, nodes } of violations.filter(({ impact }) => /serious|critical/.test(impact)))
      faults.push(`${place}, ${colorScheme}: ${id}: ${nodes.map(({ html }) => html).join(" ")}`);
  }
  return faults;
}

test("axe-core finds no serious fault in any view or dialog, in light or dark", async () => {
  const page = await open();
  await page.evaluate(axe.source);
  const faults = await faultsOf(page, "Welcome");
  await drop(page, everyKindOfData());
  await untilState(page, "ready");
  expect(Object.keys(READY)).toHaveLength(readdirSync("web/views").length);
  for (const [view, ready] of Object.entries(READY)) {
    await openView(page, view);
    await page.getByRole("tabpanel", { name: view }).waitFor();
    await page.locator(ready).first().waitFor();
    faults.push(...(await faultsOf(page, view)));
  }
  await openView(page, "Memory");
  await page.getByLabel("Profile, run or model").selectOption({ label: "a" });
  await page.getByRole("grid", { name: "Tensors alive" }).getByRole("row").first().waitFor();
  faults.push(...(await faultsOf(page, "A recorded step")));
  await openView(page, "Checkpoints");
  for (const panel of ["Health", "Layers", "Compare"]) {
    await page.getByRole("button", { name: panel, exact: true }).click();
    await page.getByRole("grid", { name: /of the tensors|across the series/ }).waitFor();
    faults.push(...(await faultsOf(page, panel)));
  }
  for (const key of ["Control+k", "?"]) {
    await page.keyboard.press(key);
    await page.getByRole("dialog").waitFor();
    faults.push(...(await faultsOf(page, key)));
    await page.keyboard.press("Escape");
  }
  expect(faults).toEqual([]);

  await page.evaluate(() => document.body.append(document.createElement("button")));
  expect(await faultsOf(page, "A button without a name")).toHaveLength(1);
});
