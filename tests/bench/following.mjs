// Following one run beside 200,000 other files, in the page and through the launcher.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { EVENT_FILE, event } from "../support/records.mjs";
import { untilState } from "../support/site.mjs";
import { CLI, cpuMsOf, peakBytesOf } from "./command.mjs";
import { boundRow, duration, megabytes, shareOfCore } from "./figures.mjs";
import { shapeFolder } from "./inputs.mjs";
import { browserCpuMs, inFreshPage, openFolder } from "./page.mjs";

const IDLE_MS = 65_000;
/** The default interval, and time to draw. */
const POINTS_MS = 5500;

async function follow(where, page, folder, cpuMs) {
  await page.waitForTimeout(5000);
  const before = await cpuMs();
  await page.waitForTimeout(IDLE_MS);
  const share = ((await cpuMs()) - before) / IDLE_MS;

  async function timeUntilShown(text, change) {
    const start = performance.now();
    change();
    await page.getByText(text).first().waitFor();
    return performance.now() - start;
  }
  const file = join(folder, "run", EVENT_FILE);
  const { size } = statSync(file);
  try {
    const points = await timeUntilShown(/^777$/, () =>
      appendFileSync(file, Buffer.concat(event.scalars("loss", 100, 776, () => 0.01))),
    );
    const run = await timeUntilShown(/later$/, () =>
      cpSync(file, join(folder, "data/class_7/later", EVENT_FILE)),
    );
    return [
      boundRow(`Following a run beside 200,000 files, ${where}`, share, shareOfCore, 0.03),
      boundRow("… until new points show", points, duration, POINTS_MS),
      boundRow("… until a new run shows", run, duration, 60_000),
    ];
  } finally {
    truncateSync(file, size);
    rmSync(join(folder, "data/class_7/later"), { recursive: true, force: true });
  }
}

export async function* following({ data, site }) {
  const folder = shapeFolder(data, "bystanders", 200_000);
  yield* await inFreshPage(site, async (page, browser) => {
    await openFolder(page, folder, { byDrop: true });
    return follow("in the page", page, folder, () => browserCpuMs(browser));
  });
  await setTimeout(3000); // A folder that has only just changed would be listed once more.
  const launcher = spawn(process.execPath, [CLI, "--logdir", folder, "--port=0"]);
  try {
    const [address] = /http:\S+/.exec((await once(launcher.stdout, "data"))[0]);
    yield* await inFreshPage({ address }, async (page) => {
      await untilState(page, "ready");
      return follow("in the launcher", page, folder, () => cpuMsOf(launcher.pid));
    });
    yield boundRow("… its memory", peakBytesOf(launcher.pid), megabytes, 567e6);
  } finally {
    launcher.kill();
  }
}
