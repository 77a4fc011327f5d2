// A trace of 1 GB in the page, to its verdict and its drawn timeline, beside Python's json.load.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { timeProgram } from "./command.mjs";
import { boundRow, medians, megabytes, speedRow } from "./figures.mjs";
import { generated, inCache } from "./inputs.mjs";
import { inFreshPage, openFolder, peakPageBytes } from "./page.mjs";
import { drag, repliesTo } from "./using.mjs";

const GENERATOR = "../../../shared/bench/make-trace.mjs";
const FILE = "trainer-0.pt.trace.json";

/** Without the start of Python, and without freeing what it built. */
const TIME_JSON = `
import json, os, sys, time
start = time.perf_counter()
events = json.load(open(sys.argv[1]))["traceEvents"]
print(1000 * (time.perf_counter() - start), flush=True)
os._exit(0)
`;

function useTimeline(page, i) {
  const lane = page.locator(".timeline-track").first();
  const zoomIn = async () => {
    await lane.scrollIntoViewIfNeeded();
    await drag(page, lane, 0.3 + i / 50, 0.55, 20);
  };
  return [zoomIn, zoomIn, zoomIn, () => lane.click(), () => lane.press("Escape")];
}

export async function profile({ data, rounds, site }) {
  if (!existsSync(join(import.meta.dirname, GENERATOR))) {
    console.error("Skipped the trace of 1 GB: ../shared/bench/make-trace.mjs is not here.");
    return [];
  }
  const folder = inCache(
    generated(data, process.execPath, GENERATOR, (out) => [
      "--out",
      join(out, FILE),
      "--mb",
      "1000",
    ]),
  );
  const expected = ["is computation on the GPU", "ProfilerStep#1 is slow"];
  const { firstShown, bytes, peer } = await medians(
    rounds,
    () =>
      inFreshPage(site, async (page, browser) => ({
        ...(await openFolder(page, folder, { expected })),
        bytes: await peakPageBytes(browser),
      })),
    () => {
      const args = ["-c", TIME_JSON, join(folder, FILE)];
      return { peer: Number(timeProgram(process.env.PANDAS_PYTHON, args).stdout) };
    },
  );
  return [
    speedRow("A trace of 1 GB, to its verdict and timeline", firstShown, "`json.load`", peer, 4),
    boundRow("A trace of 1 GB: memory of the page", bytes, megabytes, 400e6),
    await repliesTo("Zoom and select in a trace of 1 GB", site, folder, useTimeline),
  ];
}
