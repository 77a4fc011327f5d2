import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("on Windows, npm start says at once that it needs WSL", () => {
  const asWindows =
    'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})';
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", asWindows, "scripts/start.mjs"],
    { encoding: "utf8", timeout: 60_000 },
  );
  expect([status, stderr.trim()]).toEqual([
    1,
    expect.stringMatching(/^Building .* within WSL\. [^\n]*$/),
  ]);
});
