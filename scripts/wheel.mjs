import { buildProduct } from "./setup/product.mjs";
import { packWheel } from "./setup/python.mjs";
import { main } from "./setup/shell.mjs";

await main(() => {
  buildProduct();
  packWheel();
});
