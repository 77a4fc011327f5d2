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
  build: {
    ssr: true,
    outDir: "dist/node",
    target: "node20",
    rolldownOptions: {
      input: ["web/node/cli.ts", "web/node/launcher/engine-thread.ts"],
      // Flat, so that any chunk finds core.wasm beside itself.
      output: { chunkFileNames: "[name]-[hash].js" },
    },
  },
};
