#!/usr/bin/env node
// The engine compiles while the rest of the program loads.
import { compileCore } from "./core.ts";

compileCore().catch(() => {}); // A command that needs it hears of a failure.
const { main } = await import("./main.ts");
process.exitCode = await main(process.argv.slice(2));
