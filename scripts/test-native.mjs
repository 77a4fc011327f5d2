// Builds and runs GoogleTest and the replay of the fuzzer's seeds, under ASan and UBSan.
import { join } from "node:path";
import { compileNative, NATIVE_BUILD } from "./setup/compile.mjs";
import { announce, main, run } from "./setup/shell.mjs";

await main(() => {
  compileNative("unit_tests", "replay");
  announce("Running the native tests");
  run(join(NATIVE_BUILD, "unit_tests"), ["--gtest_brief=1"]);
  announce("Replaying the fuzzer's seeds");
  const seeds = join(NATIVE_BUILD, "seeds");
  run(process.execPath, ["tests/fuzz/seeds.mjs", seeds]);
  run(join(NATIVE_BUILD, "replay"), [seeds]);
});
