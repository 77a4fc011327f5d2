import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundleFiles } from "../../web/engine/checkpoint-files.ts";
import { writeCheckpoint } from "../../web/engine/write-checkpoint.ts";
import { writeBundle } from "../../web/node/new-files.ts";
import { engine, variable } from "../support/described.mjs";
import { makeFolder } from "../support/records.mjs";

const holding = (value) => ({ root: { children: { v: { value } } } });
const floats = { dtype: "float32", shape: [2], data: Float32Array.of(1, 2) };
const saving = (tensors) => ({ root: { saver: "P.S" }, savers: { "P.S": () => tensors } });

test.each([
  [holding({ ...floats, dtype: "float" }), "has the dtype 'float'"],
  [holding({ ...floats, dtype: "variant" }), "cannot be written"],
  [holding({ ...floats, shape: [3] }), "float32 [3], needs 12 bytes but was given 8"],
  [holding({ ...floats, shape: [-2] }), "a shape that no tensor can have"],
  [holding({ ...floats, shape: [1.5] }), "a shape that no tensor can have"],
  [holding({ ...floats, shape: [2 ** 40, 2 ** 40, 0] }), "a shape that no tensor can have"],
  [holding({ ...floats, data: [1, 2] }), "must be typed arrays"],
  [holding({ ...floats, data: undefined }), "has no data"],
  [holding({ dtype: "string", shape: [2], data: ["one"] }), "needs 2 strings but was given 1"],
  [holding({ dtype: "string", shape: [], data: "one" }), "must be an array of strings"],
  [{ root: { children: { lost: undefined } } }, "is undefined, not an object"],
  [{ root: { saver: "P.S" } }, "not in 'savers'"],
  [{ root: { ...variable(1), saver: "P.S" } }, "has values of its own"],
  [saving({ "": floats }), "is reserved"],
  [saving({ _CHECKPOINTABLE_OBJECT_GRAPH: floats }), "would be that of two tensors"],
])("a wrong description leaves no file (%#)", async (description, message) => {
  const folder = makeFolder({});
  const written = writeCheckpoint(engine, description).then((files) =>
    writeBundle(join(folder, "ckpt"), files),
  );
  await expect(written).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual([]);
});

test("the index cannot be had before the data", async () => {
  const [, index] = await writeCheckpoint(engine, holding(floats));
  await expect(index.pieces[Symbol.asyncIterator]().next()).rejects.toThrow("before the index");
});

test("an index that appears during the write is not replaced, and our data goes", async () => {
  const folder = makeFolder({});
  async function* pieces() {
    writeFileSync(join(folder, "ckpt.index"), "theirs");
    yield Uint8Array.of(1);
  }
  const written = writeBundle(join(folder, "ckpt"), bundleFiles(pieces(), pieces()));
  await expect(written).rejects.toThrow("ckpt.index: exists");
  expect(readdirSync(folder)).toEqual(["ckpt.index"]);
  expect(readFileSync(join(folder, "ckpt.index"), "utf8")).toBe("theirs");
});
