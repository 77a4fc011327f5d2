// Runs every test. Arguments go to Vitest, and skip the native tests: npm test -- browser
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium, firefox, headlessShell } from "./setup/installers.mjs";
import { packageProgram } from "./setup/packages.mjs";
import { buildProduct } from "./setup/product.mjs";
import { announce, attempt, main, ROOT, SetupError } from "./setup/shell.mjs";

/**
 * Starts the native tests, which on their own would leave cores idle. Returns a function that waits
 * for them, prints their output and says whether they passed.
 */
function startNativeTests() {
  const log = join(ROOT, "build", "native-tests.log");
  const file = openSync(log, "w");
  const child = spawn(process.execPath, ["scripts/test-native.mjs"], {
    cwd: ROOT,
    stdio: ["ignore", file, file],
  });
  const ended = once(child, "exit");
  return async () => {
    announce("Waiting for the native tests");
    const [status] = await ended;
    process.stdout.write(readFileSync(log));
    return status === 0;
  };
}

await main(async () => {
  const filters = process.argv.slice(2);
  const env = {
    ...process.env,
    CHROMIUM: chromium(),
    HEADLESS_SHELL: headlessShell(),
    FIREFOX: firefox(),
  };
  buildProduct();
  const nativeTests = filters.length === 0 ? startNativeTests() : async () => true;
  announce("Running the tests of the WebAssembly, the command line and the page");
  const didVitestPass = attempt(packageProgram("vitest"), ["run", ...filters], { env });
  const failed = [
    ...(didVitestPass ? [] : ["Vitest"]),
    ...((await nativeTests()) ? [] : ["the native tests"]),
  ];
  if (failed.length > 0) throw new SetupError(`Failed: ${failed.join(" and ")}.`);
});
