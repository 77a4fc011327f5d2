import { defineConfig } from "vite";
import { singleFile } from "./scripts/bundle/single-file.ts";
import { site } from "./scripts/bundle/site.ts";
import { forNode } from "./vite.node.config.ts";

export default defineConfig(({ mode }) => ({ node: forNode, single: singleFile })[mode] ?? site);
