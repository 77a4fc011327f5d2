// The browser's entry as a user's bundler builds it, in Chromium.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { filesOf, zip } from "../support/archives.mjs";
import { EXAMPLES } from "../support/library.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";
import { launchChromium } from "../support/site.mjs";

const TYPES = { html: "text/html", js: "text/javascript" };

async function pageOfApp(script, publicFiles) {
  const root = makeFolder({
    "index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    "main.js": script,
    ...publicFiles,
  });
  for (const part of ["package.json", "dist/library"]) {
    cpSync(part, join(root, "node_modules/tensorloupe", part), { recursive: true });
  }
  await build({ root, configFile: false, logLevel: "error" });
  const server = createServer(({ url }, response) => {
    const path = join(root, "dist", url);
    response.writeHead(existsSync(path) ? 200 : 404, {
      "Content-Type": TYPES[url.split(".").at(-1)] ?? "",
    });
    response.end(existsSync(path) ? readFileSync(path) : "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const browser = await launchChromium();
  onTestFinished(() => browser.close().then(() => server.close()));
  const page = await browser.newPage();
  const printed = [];
  page.on("console", (message) => printed.push(message.text()));
  page.on("pageerror", (error) => printed.push(error.stack));
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  return { page, printed };
}

test("the bundle does not hold a second copy of the module", () => {
  expect(readFileSync("dist/library/browser.js", "utf8").includes("data:application/wasm")).toBe(
    false,
  );
});

test("the example runs, and so do files, a handle that grows, and writing", async () => {
  const example = EXAMPLES.find(({ isForBrowsers }) => isForBrowsers);
  const logs = {
    ...filesOf("tests/fixtures/logs/keras"),
    ...filesOf("tests/fixtures/logs/tf1", "tf1/"),
  };
  const script = `import * as library from "tensorloupe";\nglobalThis.library = library;\n${example.code}`;
  const { page, printed } = await pageOfApp(script, { "public/logs.zip": zip(logs) });
  await expect.poll(() => printed).toEqual(example.printed);

  const records = [1, 2].map((step) => [...event.scalar("x", step, step * 10)]);
  const found = await page.evaluate(
    async ([name, records]) => {
      const { open, writeCheckpoint } = globalThis.library;
      const [first, second] = records.map((record) => Uint8Array.from(record));
      const valuesOf = async (run) => [run.name, ...(await run.scalars("x")).values];
      const root = await navigator.storage.getDirectory();
      const folder = await root.getDirectoryHandle("run", { create: true });
      const handle = await folder.getFileHandle(name, { create: true });
      const write = async (...parts) =>
        new Blob(parts).stream().pipeTo(await handle.createWritable());
      await write(first);
      const followed = await open(root);
      const before = await valuesOf(followed.run());
      await write(first, second);
      await followed.reload();

      const value = { dtype: "int32", shape: [2], data: Int32Array.of(4, 5) };
      const files = await writeCheckpoint("ckpt", { root: { children: { v: { value } } } });
      return {
        handle: [before, await valuesOf(followed.run())],
        file: await valuesOf((await open(new File([first], name))).run()),
        map: await valuesOf((await open(new Map([[`a/b/${name}`, new Blob([second])]]))).run()),
        written: [...(await (await open(files)).checkpoint("ckpt").read("v")).values],
        lost: await open(files, { wasm: "nowhere.wasm" }).catch((error) => error.code),
      };
    },
    [EVENT_FILE, records],
  );
  expect(found).toEqual({
    handle: [
      ["run", 10],
      ["run", 10, 20],
    ],
    file: [".", 10],
    map: ["a/b", 20],
    written: [4, 5],
    lost: "no_engine",
  });
});
