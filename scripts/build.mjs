import { buildProduct } from "./setup/product.mjs";
import { main } from "./setup/shell.mjs";

await main(buildProduct);
