// Files that cannot be read for a reason other than damage must say that reason.
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Embedding } from "../../web/engine/embedding.ts";
import { describeProblem, messageOf } from "../../web/engine/problem.ts";
import { zip } from "../support/archives.mjs";
import { bundle, DATA, floats } from "../support/bundles.mjs";
import { DUMP_PREFIX } from "../support/dumps.mjs";
import { openFolder } from "../support/engine.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";

/** What a clone made without Git LFS holds in place of a large file. */
const POINTER = `version https://git-lfs.github.com/spec/v1
oid sha256:${"0123456789abcdef".repeat(4)}
size 5123
`;
const SIGN_IN = "\r\n<!DOCTYPE HTML>\n<html><title>Sign in</title></html>";
const SAYS_POINTER = /Git LFS pointer.*git lfs pull/;
const SAYS_WEB_PAGE = /a web page, such as a sign-in page/;
const SAYS_UNPACK = /Unpack it and drop the folder/;

const EVENTS = [event.version(), event.scalar("loss", 0, 1)];
const RUN = { [`run/${EVENT_FILE}`]: EVENTS };
const CHECKPOINT = bundle({ a: floats([1]), b: floats(Array(500).fill(2)) });
const CONFIG = "projector_config.pbtxt";

/** All that is said on opening these files, or the one message that there is nothing to open. */
async function noticesOf(files: object | string): Promise<string[]> {
  try {
    const loaded = await openFolder(typeof files === "string" ? files : makeFolder(files));
    return (await loaded.problems()).map(describeProblem);
  } catch (error) {
    return [messageOf(error)];
  }
}

/** Something is said about the file, and all of it gives the right cause. */
async function expectCause(name: string, files: object, cause: RegExp) {
  const own = (await noticesOf(files)).filter((notice) => notice.includes(`${name}: `));
  expect(own).not.toEqual([]);
  for (const notice of own) expect(notice).toMatch(cause);
  expect(own.join()).not.toMatch(/damaged|may be compressed|cut short/);
}

/** Each name, with the files that lie beside it. */
const DOWNLOADS: [string, object][] = [
  [EVENT_FILE, {}],
  [`${EVENT_FILE}.gz`, {}],
  [`${DUMP_PREFIX}.graphs`, {}],
  ["ckpt.index", CHECKPOINT],
  [DATA, CHECKPOINT],
  ["model.safetensors", {}],
  ["frozen.pb", RUN],
  ["logs.zip", {}],
  ["logs.tar", {}],
  ["logs.tar.gz", {}],
];

test.each([...DOWNLOADS, ["checkpoint", CHECKPOINT], [CONFIG, {}]] as typeof DOWNLOADS)(
  "a Git LFS pointer in place of %s says how to get the file",
  (name, others) => expectCause(name, { ...others, [name]: POINTER }, SAYS_POINTER),
);

test.each(DOWNLOADS)("a web page in place of %s is called that", (name, others) =>
  expectCause(name, { ...others, [name]: SIGN_IN }, SAYS_WEB_PAGE),
);

test.each([
  ["pointer", POINTER, SAYS_POINTER],
  ["web page", SIGN_IN, SAYS_WEB_PAGE],
])(
  "a %s in place of a SavedModel is called that once its graph is wanted",
  async (_, text, cause) => {
    const [unit] = (await openFolder(makeFolder({ "saved_model.pb": text }))).units;
    await expect(unit.ask("graph.scene", {})).rejects.toThrow(cause);
  },
);

test("a pointer in place of a projector's vectors or labels is not read as three lines", async () => {
  const config = 'embeddings { tensor_path: "v.tsv" metadata_path: "m.tsv" }';
  const files = { [CONFIG]: config, "v.tsv": POINTER, "m.tsv": POINTER };
  const [unit] = (await openFolder(makeFolder(files))).units;
  const embedding = new Embedding(unit, {
    source: { name: "v.tsv", shape: [] },
    normalises: false,
  });
  await expect(embedding.prepare()).rejects.toThrow(SAYS_POINTER);
  const labels = unit.ask("projector.labels", { path: "m.tsv", points: 3 });
  await expect(labels).rejects.toThrow(SAYS_POINTER);
});

test("a zip with a Deflate64 entry says to unpack it", async () => {
  const notices = await noticesOf({ "x.zip": zip(RUN, { method: 9 }) });
  expect(notices.find((notice) => notice.includes("Deflate64"))).toMatch(SAYS_UNPACK);
});

test("an entry that outgrows its stated size, as one of over 4 GB does, says to unpack the zip", async () => {
  // Without Zip64 a size is stated modulo 2^32.
  const notices = await noticesOf({ "x.zip": zip(RUN, { size: 20 }) });
  expect(notices.find((notice) => /over 4 GB.*Zip64/.test(notice))).toMatch(SAYS_UNPACK);
});

test("a zip of over 4 GB without Zip64 says to unpack it", async () => {
  // Its second entry, a hole in the file, is 4 GiB longer than the zip can say.
  const bytes = zip({ ...RUN, "weights.bin": "" }, { method: 0 });
  const directory = bytes.indexOf("PK\x01\x02", 0, "latin1");
  const path = join(makeFolder({}), "x.zip");
  const file = openSync(path, "w");
  writeSync(file, bytes, 0, directory, 0);
  writeSync(file, bytes, directory, bytes.length - directory, 2 ** 32 + directory);
  closeSync(file);
  const notices = await noticesOf(path);
  expect(notices).toEqual([expect.stringMatching(/over 4 GB.*Zip64/)]);
  expect(notices[0]).toMatch(SAYS_UNPACK);
});
