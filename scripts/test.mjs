// Runs every test. Arguments go to Vitest, and skip the native tests: npm test -- browser
import { join } from "node:path";
import { compileNative, NATIVE_BUILD } from "./setup/compile.mjs";
import { chromium, firefox, headlessShell } from "./setup/installers.mjs";
import { packageProgram } from "./setup/packages.mjs";
import { buildProduct } from "./setup/product.mjs";
import { announce, main, run } from "./setup/shell.mjs";

await main(() => {
  const filters = process.argv.slice(2);
  const env = {
    ...process.env,
    CHROMIUM: chromium(),
    HEADLESS_SHELL: headlessShell(),
    FIREFOX: firefox(),
  };
  buildProduct();
  if (filters.length === 0) {
    compileNative("unit_tests", "replay");
    announce("Running the native tests");
    run(join(NATIVE_BUILD, "unit_tests"), ["--gtest_brief=1"]);
    announce("Replaying the fuzzer's seeds");
    const seeds = join(NATIVE_BUILD, "seeds");
    run(process.execPath, ["tests/fuzz/seeds.mjs", seeds]);
    run(join(NATIVE_BUILD, "replay"), [seeds]);
  }
  announce("Running the tests of the WebAssembly, the command line and the page");
  run(packageProgram("vitest"), ["run", ...filters], { env });
});
