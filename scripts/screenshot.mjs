// Takes the README's picture from the example.
import { chromium } from "./setup/installers.mjs";
import { buildProduct } from "./setup/product.mjs";
import { main, run } from "./setup/shell.mjs";

await main(() => {
  const env = { ...process.env, CHROMIUM: chromium() };
  buildProduct();
  run(process.execPath, ["tests/screenshot.mjs", "docs/debugger.png"], { env });
});
