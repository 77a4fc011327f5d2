// dist/site/, which `vite build` makes.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { type Plugin, transformWithOxc, type UserConfig } from "vite";
import { noWasmAddress } from "./no-wasm-address.mjs";
import { SITE_POLICY, sha256 } from "./policy.ts";
import { BROWSER_TARGETS, SINGLE_FILE } from "./single-file.ts";

const SITE = "dist/site";
const SERVICE_WORKER = "web/worker/service-worker.ts";

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    {
      tag: "meta",
      attrs: { "http-equiv": "Content-Security-Policy", content: SITE_POLICY },
      injectTo: "head-prepend",
    },
  ],
};

function addMeta(name: string, content: string): void {
  const page = join(SITE, "index.html");
  const tag = `  <meta name="tensorloupe-${name}" content="${content}">\n  </head>`;
  writeFileSync(page, readFileSync(page, "utf8").replace("</head>", tag));
}

/** "Save as HTML" starts from the single file, so the site has a copy of the one last built. */
function addSingleFile(): void {
  if (!existsSync(SINGLE_FILE)) return;
  const content = readFileSync(SINGLE_FILE);
  const path = `assets/tensorloupe-${sha256(content, "hex").slice(0, 8)}.html`;
  writeFileSync(join(SITE, path), content);
  addMeta("single-file", `./${path}`);
}

async function addServiceWorker(): Promise<void> {
  const files = readdirSync(SITE, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(SITE, path)).isFile())
    .sort()
    .map((path) => [path.replaceAll(sep, "/"), sha256(readFileSync(join(SITE, path)), "base64")]);
  const { code } = await transformWithOxc(readFileSync(SERVICE_WORKER, "utf8"), SERVICE_WORKER);
  const version = sha256(JSON.stringify([files, code]), "hex").slice(0, 16);
  const release = JSON.stringify({ version, files: Object.fromEntries(files) }, null, 1);
  const script = `const RELEASE = ${release};\n${code.replace(/^export \{\};$/m, "")}`;
  writeFileSync(join(SITE, "service-worker.js"), script);
  addMeta("offline", version);
}

const offlineUse: Plugin = {
  name: "offline-use",
  apply: "build",
  async writeBundle() {
    addSingleFile();
    await addServiceWorker();
  },
};

export const site: UserConfig = {
  root: "web",
  base: "./",
  publicDir: "../public",
  plugins: [contentSecurityPolicy, offlineUse],
  worker: { format: "iife", plugins: () => [noWasmAddress] },
  build: {
    target: BROWSER_TARGETS,
    outDir: `../${SITE}`,
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    // Chromium then compiles a script's functions as it arrives, and not on the main thread during a load.
    rolldownOptions: { output: { postBanner: "//# allFunctionsCalledOnLoad" } },
  },
};
