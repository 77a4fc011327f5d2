import { expect, test } from "vitest";
import { rings } from "../support/layouts.mjs";
import { expectText, openView, usePages } from "../support/page.mjs";
import { makeFolder } from "../support/records.mjs";

const open = usePages();
const rowsOf = (page, name) => page.getByRole("grid", { name }).getByRole("row");

test("PyTorch's latest step opens with classes, search, pictures and neighbours", async () => {
  const page = await open(["tests/fixtures/projectors/torch"]);
  await expectText(page.getByRole("list", { name: "Colours" })).toBe("fruit 10 river 10 tool 10");
  await expectText(page.locator(".projection-foot p")).toMatch(/^30 points in 10 dimensions/);
  await page.getByRole("button", { name: "Pictures" }).waitFor();
  await page.getByRole("searchbox").fill("RIVER 2");
  await expectText(rowsOf(page, "Matching points")).toMatch(/^river 2 #2 \| river 20 #20/);
  await page.keyboard.press("Enter");
  await expectText(page.locator(".point-facts")).toBe(
    "Point #2 name river 2 kind river weight 0.5",
  );
  await expectText(rowsOf(page, "Nearest points").first()).toMatch(/^river \d+ 0\.\d+$/);
  await page.getByRole("button", { name: "3-D" }).click();
  await expect.poll(() => page.url()).toMatch(/point=2.*projection=3d/);
});

test("UMAP and t-SNE settle, can be stopped, and are kept in the address", async () => {
  const page = await open([
    makeFolder({
      "projector_config.pbtxt": 'embeddings { tensor_path: "v.tsv" }',
      "v.tsv": rings()
        .map((point) => point.join("\t"))
        .join("\n"),
    }),
  ]);
  const status = page.locator(".projection-foot p");
  await page.getByRole("button", { name: "UMAP" }).click();
  await expectText(status).toMatch(
    /^1,000 points in 20 dimensions. UMAP keeps neighbours together/,
  );
  await page.getByRole("img", { name: /UMAP keeps/ }).waitFor();
  // The page presses Stop itself, since a slow test might come too late.
  await page.evaluate(() => {
    const stopper = new MutationObserver(() => {
      const stop = document.querySelector(".layout-progress button");
      if (stop) stopper.disconnect();
      stop?.click();
    });
    stopper.observe(document.body, { childList: true, subtree: true });
  });
  await page.getByRole("button", { name: "t-SNE" }).click();
  await expectText(status).toContain("t-SNE was stopped before it had settled");
  await page.getByLabel("Perplexity").selectOption({ label: "Perplexity: 10" });
  await expectText(status).toContain("t-SNE keeps neighbours together");
  await expect.poll(() => page.url()).toContain("projection_method=tsne&perplexity=10");
});

test("a click chooses the point under it", async () => {
  const page = await open([
    makeFolder({
      "projector_config.pbtxt": 'embeddings { tensor_path: "v.tsv" metadata_path: "m.tsv" }',
      "v.tsv": "-1\t0\n0\t0\n1\t0\nnan\t0\n",
      "m.tsv": "left\n<b>middle</b>\nright\nlost\n",
    }),
  ]);
  await expectText(page.locator(".projection-foot p")).toMatch(
    /Left out for a NaN or an infinity: 1/,
  );
  await page.getByRole("img", { name: /4 points/ }).click();
  await expectText(page.locator(".point-facts")).toBe("Point #1 label <b>middle</b>");
});

test("a checkpoint's matrices open without a config", async () => {
  const page = await open(["tests/fixtures/checkpoints/series"]);
  await openView(page, "Projector");
  await expectText(page.locator(".projection-foot p")).toBe(
    "6 points in 4 dimensions. The picture holds 100.0% of the variance.",
  );
});
