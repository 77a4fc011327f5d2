import { join } from "node:path";
import { expect, test } from "vitest";
import { bundle, DATA, floats } from "../support/bundles.mjs";
import { openFolder, tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const FILES = bundle({ w: floats([1, 2, 3]) });
const under = (prefix) => ({
  [`${prefix}.index`]: FILES["ckpt.index"],
  [DATA.replace("ckpt", prefix)]: FILES[DATA],
});

test.each([
  ["ckpt-1", ["ckpt-1"]],
  ["ckpt-1.index", ["ckpt-1"]],
  ["ckpt-1.data-00000-of-00001", ["ckpt-1"]],
  ["checkpoint", ["ckpt-1", "ckpt-10"]],
  ["model", ["variables/variables"]],
  ["model/saved_model.pb", ["variables/variables"]],
  [".", ["ckpt-1", "ckpt-10", "model/variables/variables"]],
])("the path %s opens %s", async (path, names) => {
  const files = { ...under("ckpt-1"), ...under("ckpt-10"), ...under("model/variables/variables") };
  const folder = makeFolder(
    { ...files, checkpoint: "", "model/saved_model.pb": "" },
    "lr=[1, 2] *",
  );
  const { checkpoints } = await openFolder(join(folder, path));
  expect(checkpoints.map(({ plan }) => plan.name)).toEqual(names);
  for (const unit of checkpoints)
    expect(await unit.ask("checkpoint.summary", {})).toMatchObject({ unreadable: 0 });
});

test("inspect lists one checkpoint's tensors, and a prefix that names nothing fails", async () => {
  const folder = makeFolder(FILES);
  const [text, json, none] = await Promise.all([
    tensorloupe("inspect", join(folder, "ckpt")),
    tensorloupe("inspect", folder, "--json"),
    tensorloupe("inspect", join(folder, "ckp")),
  ]);
  expect(text.stdout.replace(/ +/g, " ")).toBe(
    "Checkpoint ckpt: 1 tensor, 3 numbers, 12 B in 1 data file\n tensor dtype shape size\n w float32 [3] 12 B\n" +
      "The tensors' bytes were not read. tensorloupe checkpoint verify checks them.\n",
  );
  expect(json.json().checkpoints).toMatchObject([{ name: "ckpt", tensors: 1, bytes: 12 }]);
  expect(none).toMatchObject({ status: 1, stderr: expect.stringContaining("ckp: cannot be read") });
});
