import { defineConfig, type Plugin, type UserConfig } from "vite";
import { forNode } from "./vite.node.config.ts";

// The page may load its own files and nothing else, whatever a log or a dump holds.
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self'",
  "connect-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "media-src blob:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    {
      tag: "meta",
      attrs: { "http-equiv": "Content-Security-Policy", content: CONTENT_SECURITY_POLICY },
      injectTo: "head-prepend",
    },
  ],
};

const site: UserConfig = {
  root: "web",
  base: "./",
  publicDir: "../public",
  plugins: [contentSecurityPolicy],
  worker: { format: "iife" },
  build: { outDir: "../dist/site", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
};

export default defineConfig(({ mode }) => (mode === "node" ? forNode : site));
