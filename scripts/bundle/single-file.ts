// dist/tensorloupe.html, which `vite build --mode single` makes.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import type { Plugin, UserConfig } from "vite";
import { OLDEST_BROWSERS } from "../../web/app/oldest-browsers.ts";
import { noWasmAddress } from "./no-wasm-address.mjs";
import { singleFilePolicy } from "./policy.ts";

export const BROWSER_TARGETS = Object.entries(OLDEST_BROWSERS).map((pair) => pair.join(""));

const EXAMPLE = "public/example-pytorch";

export const SINGLE_FILE = "dist/tensorloupe.html";

const packed = (bytes: Uint8Array) => gzipSync(bytes, { level: 9 }).toString("base64");

/** The elements that web/sources/carried-inline.ts reads. */
function carriedFiles(): string[] {
  const files: { path: string }[] = JSON.parse(readFileSync(`${EXAMPLE}/files.json`, "utf8"));
  const contents = files.map(({ path }) => readFileSync(`${EXAMPLE}/${path}`));
  const sizes = files.map(({ path }, i) => ({ path, size: contents[i]?.length }));
  const carried = {
    engine: readFileSync("build/wasm/core.wasm"),
    "example-list": Buffer.from(JSON.stringify(sizes)),
    example: Buffer.concat(contents), // Together, its runs compress to a fraction.
  };
  return Object.entries(carried).map(
    ([name, bytes]) =>
      `<script type="application/octet-stream" id="tensorloupe-${name}">${packed(bytes)}</script>`,
  );
}

/** Leaves nothing that an HTML parser would act on or alter, which would also spoil the hash. */
function inlineScript(code: string): string {
  if (/[\0\r]/.test(code)) throw new Error("The script holds a character that HTML alters.");
  return code.replace(/<(?=\/?script|!--)/gi, "\\x3C");
}

const inlineEverything: Plugin = {
  name: "inline-everything",
  enforce: "post",
  generateBundle: {
    order: "post", // After Vite has filled in its own placeholders.
    handler(_, bundle) {
      const take = (ending: string) => {
        const [file, ...more] = Object.values(bundle).filter((f) => f.fileName.endsWith(ending));
        if (!file || more.length > 0) throw new Error(`Expected exactly one ${ending} file.`);
        delete bundle[file.fileName];
        return file.type === "chunk" ? file.code : Buffer.from(file.source).toString();
      };
      const [script, style, page] = [inlineScript(take(".js")), take(".css"), take(".html")];
      const left = Object.keys(bundle);
      if (left.length > 0) throw new Error(`The single file would lack ${left.join(", ")}.`);
      const icon = readFileSync("public/icon.svg").toString("base64");
      const head = [
        `<meta http-equiv="Content-Security-Policy" content="${singleFilePolicy(script, style)}">`,
        `<link rel="icon" href="data:image/svg+xml;base64,${icon}">`,
        `<style>${style}</style>`,
        ...carriedFiles(),
        `<script type="module">${script}</script>`,
      ];
      const source = page
        .replace(/ *<(script [^>]*><\/script|link [^>]*)>\n?/g, "")
        .replace(/ *<div id="not-started">.*?<\/div>\n/s, "") // This file does open from a disk.
        .replace("</head>", () => `${head.join("\n")}\n</head>`)
        // By this mark a copy tells its own elements from saved data and from an extension's.
        .replace(/^( *<(?:meta|title|link|style|script))(?=[ >])/gm, "$1 data-app");
      if (!source.includes(script)) throw new Error("The script was altered after it was hashed.");
      this.emitFile({ type: "asset", fileName: "tensorloupe.html", source });
    },
  },
};

export const singleFile: UserConfig = {
  root: "web",
  base: "./",
  publicDir: false,
  plugins: [inlineEverything],
  resolve: {
    alias: [
      { find: /^.*\/carried\.ts$/, replacement: resolve("web/sources/carried-inline.ts") },
      { find: /^.*\/http\/address\.ts$/, replacement: resolve("web/sources/http/refusal.ts") },
      { find: /\?worker$/, replacement: "?worker&inline" },
    ],
  },
  worker: { format: "iife", plugins: () => [noWasmAddress] },
  build: {
    target: BROWSER_TARGETS,
    outDir: "../dist",
    emptyOutDir: false,
    modulePreload: false,
    cssCodeSplit: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: { output: { codeSplitting: false } },
  },
};
