import { buildProduct } from "./setup/product.mjs";
import { main, ROOT } from "./setup/shell.mjs";

await main(async () => {
  buildProduct();
  process.chdir(ROOT);
  const { preview } = await import("vite"); // Only now is it sure to be installed.
  const port = Number(process.env.PORT ?? 4173);
  const server = await preview({ appType: "mpa", preview: { host: "127.0.0.1", port } });
  console.log(`\nTensorloupe is at ${server.resolvedUrls?.local[0]} (Ctrl+C stops it)`);
});
