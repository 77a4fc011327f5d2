import { expect, test } from "vitest";
import { bundle, DATA, flipped, floats, VALUE } from "../support/bundles.mjs";
import { expectText, usePages } from "../support/page.mjs";
import { makeFolder } from "../support/records.mjs";

const openPage = usePages();
const SERIES = "tests/fixtures/checkpoints/series";

const tree = (page) => page.getByRole("grid", { name: "Object tree" });
const expectSelected = (page) => expectText(tree(page).locator("[aria-selected=true]"));
const details = (page) => page.getByRole("region", { name: "Details" });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("a link opens the latest checkpoint at a tensor, which stays when stepping back", async () => {
  const page = await openPage([SERIES], {
    fragment: `#object=model/encoder/layers/1/kernel${VALUE}`,
  });
  await expectSelected(page).toBe("kernel NaN float32 [8, 4] 32 384 B");
  await press(page, "Next NaN");
  await expectText(page.getByLabel("Chosen element")).toBe("[2, 3] = NaN");
  await press(page, "Previous checkpoint");
  await expectText(details(page)).not.toContain("NaN");
  await expectText(details(page)).toMatch(/layers\/1\/kernel.*Checksum verified/);
  await expect.poll(() => page.url()).toContain("checkpoint=ckpt-10");
});

test("the keyboard walks the tree, unfolds slots and follows a link", async () => {
  const page = await openPage([SERIES], { fragment: "#object=model/head/tied" });
  await expectSelected(page).toBe("tied → model/encoder/embedding");
  await tree(page).press("Enter");
  await expectSelected(page).toMatch(/^embedding shared/);
  await tree(page).press("ArrowRight");
  await expectText(tree(page)).toContain("m slot of optimizer");
  await tree(page).press("ArrowDown");
  await expectText(details(page)).toContain("Slot of optimizer");
  await tree(page).press("ArrowLeft");
  await expectSelected(page).toMatch(/^embedding/);
  await press(page, "Fold model");
  await expectText(tree(page)).not.toContain("encoder");
  await page.getByTitle(/^model\/encoder\/layers\/0\/kernel: 128 B/).click();
  await expectSelected(page).toMatch(/^kernel float32 \[4, 8\]/);
});

test("a long list is virtual and can be searched", async () => {
  const tensors = Array.from({ length: 20_000 }, (_, i) => [`w_${i}`, floats([i])]);
  const page = await openPage([makeFolder(bundle(Object.fromEntries(tensors)))]);
  await expectSelected(page).toMatch(/^\(root\) 20,000/);
  await tree(page).press("End");
  await expectSelected(page).toMatch(/^w_19999 /);
  expect(await tree(page).getByRole("row").count()).toBeLessThan(60);
  await page.getByRole("searchbox").fill("w_1234");
  await expectText(page.getByRole("region", { name: "Objects" })).toContain("11 of 20,000 tensors");
  await page.getByRole("searchbox").fill("none such");
  await expectText(page.getByRole("region", { name: "Objects" })).toContain("Nothing matches");
});

test("a tensor that fails its checksum says so, in place and in the notices", async () => {
  const files = bundle({ a: floats([1, 2]), b: floats([3]) });
  const page = await openPage([makeFolder({ ...files, [DATA]: flipped(files[DATA], 0) })], {
    fragment: "#object=a",
  });
  await expectText(details(page).getByRole("alert")).toMatch(
    /^ckpt.data-00000-of-00001: tensor 'a'.*fails its checksum/,
  );
  await page.getByRole("button", { name: "1 notice" }).waitFor();
  await tree(page).press("ArrowDown");
  await expectText(details(page)).toContain("Checksum verified");
});
