import { test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { expectText, openView } from "../support/page.mjs";
import { makeFolder } from "../support/records.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import { click, fileAddress, host, saveAsHtml, useVisits } from "../support/visits.mjs";

const visit = useVisits();
const expectRows = (page, name) => expectText(page.getByRole("grid", { name }).getByRole("row"));

/** Two seeds of two settings, with a config that they share. */
function sweep() {
  const constants = Array.from({ length: 20 }, (_, i) => `z${i}: 0\n`).join("");
  const files = { ".hydra/config.yaml": `password: hush\n${constants}` };
  for (const [i, name] of [..."abcd"].entries()) {
    files[`${name}/metrics.csv`] = `step,loss\n0,9\n5,${i + 1}\n`;
    files[`${name}/args.yaml`] = `lr: ${i < 2 ? 0.1 : 0.2}\nseed: ${i % 2}\nsave_dir: ${name}`;
  }
  return makeFolder(files);
}

test("configs are compared, and the comparison is saved after a warning of their secret", async () => {
  const page = await visit((await host(SITE)).address);
  await drop(page, sweep());
  await untilState(page, "ready");
  await openView(page, "Hyperparameters");
  await expectText(page.locator(".hp-row").first()).toBe("a 1 5 1 0.1 a 0");
  await expectText(page.locator(".hp-setting")).toContain("lr=0.1 1.5 (mean of 2 seeds");

  await openView(page, "Runs");
  await expectRows(page, "Runs").toMatch(/^a unknown unknown 5 1/);
  await expectRows(page, "Config").toMatch(/^lr 0.1 args.yaml \| password \(masked\) Hydra \|/);
  await page.getByRole("grid", { name: "Runs" }).getByRole("row").nth(1).click();
  await page.getByLabel("Compare with").selectOption({ label: "d" });
  const compared = /^lr 0.1 0.2 \| save_dir b d \| password \(masked\) \(masked\) \| seed 1 1 \|/;
  await expectRows(page, "Config").toMatch(compared);

  await click(page, "Save as HTML");
  await expectText(page.getByLabel("Secrets")).toBe("password in .hydra/config.yaml");
  await expectRows(await visit(fileAddress(await saveAsHtml(page))), "Config").toMatch(compared);
});

test("a published site has Hydra's config", async () => {
  const out = makeFolder({}, "site");
  await tensorloupe("publish", sweep(), "--out", out);
  const { address } = await host(out, { ranges: true });
  const page = await visit(`${address}#v=1&view=Runs&config_search=hydra+z19`);
  await expectRows(page, "Config").toBe("z19 0 Hydra");
});
