import { copyFileSync } from "node:fs";
import type { UserConfig } from "vite";

/** dist/node/, which `vite build --mode node` makes. */
export const forNode: UserConfig = {
  publicDir: false,
  plugins: [
    {
      name: "copy-wasm",
      closeBundle: () => copyFileSync("build/wasm/core.wasm", "dist/node/core.wasm"),
    },
  ],
  ssr: { noExternal: true },
  build: { ssr: "web/node/cli.ts", outDir: "dist/node", target: "node20" },
};
