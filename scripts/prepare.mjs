// npm runs this before it packs, and when it installs the package from a git address. It also runs
// it after a plain `npm install` in a clone, which should not spend minutes on a compiler.
import { buildProduct } from "./setup/product.mjs";
import { announce, main } from "./setup/shell.mjs";

const { npm_command, npm_package_resolved, npm_config_ignore_scripts } = process.env;
const isDependency = npm_package_resolved !== undefined;
const isPacked = npm_command === "pack" || npm_command === "publish";

// npm 10 runs this for `npm pack` even with --ignore-scripts.
if (npm_config_ignore_scripts !== "true") {
  if (isDependency || isPacked) await main(buildProduct);
  else announce("To build Tensorloupe, run npm run build, npm start or npm test");
}
