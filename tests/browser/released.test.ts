// What users stored with the first release still opens whole. It wrote these links and settings
// and showed these rows, so never bring them up to date. sharing.test.ts has its published site and saved page.
import { expect, test } from "vitest";
import { expectText, openView } from "../support/page.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import { click, host, useVisits } from "../support/visits.mjs";

const visit = useVisits();
const region = (page, name) => page.getByRole("region", { name, exact: true });
const isOn = (page, name) =>
  expect.poll(() => page.getByRole("button", { name, exact: true }).getAttribute("aria-pressed"));

const SETTINGS =
  '{"version":1,"smoothing":0.6,"clip":true,"pins":["train/grad_norm"],"theme":"dark"}';

async function followLink(fragment) {
  const page = await visit(`${(await host(SITE)).address}#${fragment}`);
  await click(page, "Try an example");
  await untilState(page, "ready");
  return page;
}

test("a link to a chart of its example", async () => {
  const page = await followLink(
    "v=1&view=Scalars&shown=%5B%22except%22,%22logs/lr_0.01%22%5D&smoothing=0.6&clip=true" +
      "&pins=%5B%22train/grad_norm%22%5D&tags=grad&log=true",
  );
  await expectText(page.locator("main tbody tr")).toBe(
    "logs/lr_0.03 0.3663 0.1315 2 301 | logs/lr_0.1 1.101 0.1864 3.258 301 | " +
      "logs/lr_0.3 NaN at step 188 NaN 0.05975 4.833 301",
  );
  await isOn(page, "Log").toBe("true");
  expect(await page.getByRole("spinbutton").inputValue()).toBe("0.6");
});

test.each([
  ["a trace", "v=1&record=traces+298+0&pane=traces", "298 Softmax head/Softmax finite 128"],
  [
    "a tensor",
    "v=1&view=Checkpoints&checkpoint=checkpoints/lr_0.3/ckpt-150&object=model/hidden/.ATTRIBUTES/VARIABLE_VALUE",
    "hidden float32 [16, 32] 512",
  ],
])("a link to %s of its example", async (_, fragment, row) => {
  await expectText((await followLink(fragment)).getByRole("row", { selected: true })).toContain(
    row,
  );
});

test("a link to a node of its example", async () => {
  const page = await followLink("v=1&view=Graph&graph_search=loss/Log&node=loss/Log");
  await expectText(region(page, "Details")).toContain("Log Name loss/Log Output float32 ?×4");
});

test("its settings", async () => {
  const { address } = await host(SITE);
  const localStorage = [{ name: "tensorloupe.settings", value: SETTINGS }];
  const origins = [{ origin: new URL(address).origin, localStorage }];
  const page = await visit(address, { storageState: { cookies: [], origins } });
  await drop(page, "public/example/logs");
  await untilState(page, "ready");
  await openView(page, "Scalars");
  await isOn(page, "Clip outliers").toBe("true");
  expect(await page.getByRole("spinbutton").inputValue()).toBe("0.6");
  await expectText(page.locator(".scalar-card").first()).toMatch(/^train\/grad_norm/);
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
});
