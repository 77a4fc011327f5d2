import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { makeCheckpoint, variable } from "../support/described.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { expectText, usePages } from "../support/page.mjs";
import { makeFolder } from "../support/records.mjs";

const openPage = usePages();

function compiled() {
  const w = variable(1, 2);
  const optimizer = { slots: [{ variable: w, name: "m", slot: variable(3, 4) }] };
  return makeCheckpoint({ model: { children: { w, optimizer } }, optimizer, step: variable(5) });
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
const outcome = (page) => expectText(page.locator(".save-outcome"));

async function save(page, name) {
  await expect.poll(() => button(page, name).getAttribute("aria-disabled")).toBe("false");
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

test("the zip holds the files that the command line writes", async () => {
  const source = await compiled();
  const page = await openPage([dirname(source)]);
  await button(page, "Save as checkpoint").click();
  await outcome(page).toContain("Writes 3 tensors");
  await page.getByLabel("Keep optimizer").uncheck();
  await outcome(page).toContain("optimizer stays, because it is also model/optimizer");
  await button(page, "Drop it everywhere").click();
  await outcome(page).toContain("Writes 2 of 3 tensors");
  await page.getByLabel("New root").fill("mode");
  await outcome(page).toContain("There is no object 'mode'");
  expect(await button(page, "Save .zip").isDisabled()).toBe(true);
  await page.getByLabel("New root").fill("model");
  await outcome(page).toMatch(/Writes 1 of 3 tensors.*1 renamed/);
  const zip = await save(page, "Save .zip");
  expect(zip.name).toBe("ckpt-model.zip");

  const folder = makeFolder({ [zip.name]: zip.bytes });
  const cut = ["--root", "model", "--drop-everywhere", "optimizer"];
  await tensorloupe("checkpoint", "extract", source, "--out", join(folder, "ckpt-model"), ...cut);
  const exported = async (name) =>
    (await tensorloupe("export", join(folder, name), "--format", "json")).json().checkpoints;
  const [{ tensors, object_graph }] = await exported("ckpt-model");
  expect(tensors["w/.ATTRIBUTES/VARIABLE_VALUE"].values).toEqual([1, 2]);
  expect(await exported(zip.name)).toMatchObject([{ tensors, object_graph }]);
});

test("all tensors, or the selected one, are saved as arrays", async () => {
  const source = await compiled();
  const page = await openPage([dirname(source)]);
  await button(page, "Save tensors").click();
  await button(page, "safetensors").click();
  const out = join(makeFolder({}), "all.safetensors");
  await tensorloupe("checkpoint", "convert", source, "--out", out);
  expect((await save(page, "Save .safetensors")).bytes).toEqual(readFileSync(out));

  await page.keyboard.press("Escape");
  await page.getByText("step", { exact: true }).first().click();
  await button(page, "Save tensors").click();
  const { name, bytes } = await save(page, "Save .npy");
  expect([name, bytes.readFloatLE(bytes.length - 4)]).toEqual(["ckpt-step.npy", 5]);
});

test("a damaged tensor is named, and nothing is downloaded", async () => {
  const source = await compiled();
  writeFileSync(`${source}.data-00000-of-00001`, "X", { flag: "r+" });
  const page = await openPage([dirname(source)]);
  const downloads = [];
  page.on("download", (file) => downloads.push(file));
  await button(page, "Save as checkpoint").click();
  await button(page, "Save .zip").click();
  await outcome(page).toMatch(/'step\/.*fails its checksum/);
  expect(downloads).toEqual([]);
});
