// Builds dist/library/: a bundle for Node and one for browsers, the module, and their declarations.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "vite";
import { noWasmAddress } from "./bundle/no-wasm-address.mjs";
import { packageProgram } from "./setup/packages.mjs";
import { ROOT } from "./setup/shell.mjs";

const OUT = join(ROOT, "dist/library");
const DECLARED = join(ROOT, "build/declarations");
const ENTRIES = { node: "node/library", browser: "sources/library" };

/** @param {keyof typeof ENTRIES} name */
function bundle(name) {
  const entry = `web/${ENTRIES[name]}.ts`;
  return build({
    root: ROOT,
    configFile: false,
    publicDir: false,
    logLevel: "warn",
    ssr: { noExternal: true },
    plugins: [
      noWasmAddress,
      {
        name: "wasm-address",
        // The user's own bundler is to see the address in the entry, and copy the module.
        renderChunk: (code) => code.replace(/\/\* @vite-ignore \*\/\s*/g, ""),
      },
    ],
    build: {
      ...(name === "node" ? { ssr: entry, target: "node20" } : { lib: { entry, formats: ["es"] } }),
      outDir: OUT,
      emptyOutDir: false,
      minify: false,
      rolldownOptions: { output: { entryFileNames: `${name}.js`, codeSplitting: false } },
    },
  });
}

/**
 * @param {string} from Relative to web/, without an ending.
 * @param {string} to Relative to types/, likewise.
 */
function copyDeclaration(from, to) {
  const text = readFileSync(join(DECLARED, `${from}.d.ts`), "utf8")
    .replaceAll('"../library/public/', '"./public/')
    .replace(/(from "\.[^"]*)\.ts"/g, '$1.js"');
  const path = join(OUT, "types", `${to}.d.ts`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

for (const folder of [OUT, DECLARED]) rmSync(folder, { recursive: true, force: true });
await bundle("node");
await bundle("browser");
copyFileSync(join(ROOT, "build/wasm/core.wasm"), join(OUT, "core.wasm"));

execFileSync(packageProgram("tsc"), ["-p", "tsconfig.library.json"], {
  cwd: ROOT,
  stdio: "inherit",
});
for (const [name, entry] of Object.entries(ENTRIES)) copyDeclaration(entry, name);
for (const file of readdirSync(join(ROOT, "web/library/public"))) {
  const name = `public/${file.replace(/\.ts$/, "")}`;
  copyDeclaration(`library/${name}`, name);
}
