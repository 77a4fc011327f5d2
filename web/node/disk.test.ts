import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { makeFolder } from "../../tests/support/records.mjs";
import { diskFolder } from "./disk.ts";

// As on some FUSE and network file systems.
vi.mock("node:fs/promises", async (original) => {
  const fs = await original<typeof import("node:fs/promises")>();
  const stat = async (...args: Parameters<typeof fs.stat>) =>
    Object.assign(await fs.stat(...args), { ino: 0 });
  return { ...fs, stat };
});

test("where every inode number is 0, sub-folders are listed and a circle of links still ends", async () => {
  const folder = makeFolder({ "a/deep/one": "1", "b/two": "2" });
  symlinkSync(folder, join(folder, "a/deep/up"));
  symlinkSync(join(folder, "b"), join(folder, "latest"));
  const { paths, problems } = await diskFolder({ companionsOf: async () => [] }, folder);
  expect(paths.sort()).toEqual(["a/deep/one", "b/two", "latest/two"]);
  expect(problems).toEqual([]);
});
