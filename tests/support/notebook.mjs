import { readFileSync } from "node:fs";
import { startLauncher } from "./launcher.mjs";

/** A launcher as `%tensorloupe` starts it, and its cell's output. */
export async function startCell(logs, ...flags) {
  const launcher = await startLauncher([logs, "--auth=always", ...flags], {
    TENSORLOUPE_NOTEBOOK: "1",
  });
  launcher.stdin.write("once\n");
  const html = `<body data-base-url="/user/me/">
    <tensorloupe-frame data-address="${launcher.address}" data-ticket="once" data-height="600">
    </tensorloupe-frame><script>${readFileSync("python/tensorloupe/frame.js")}</script>`;
  return { launcher, html };
}
