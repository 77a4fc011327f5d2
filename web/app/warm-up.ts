// While the user looks for a folder, the page does what would otherwise delay its first chart.
import type { Backend } from "../engine/backend.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { pageState } from "../state/loading.ts";
import { pool } from "../state/pool.ts";
import { loadLikeliestView } from "./views.ts";

const IDLE_MS = 200;
const MOST_ENGINES = 2;
const FOUND_RUNS = 500;
const READ_RUNS = 40;
/** The first run is so many times as long as the others. */
const COPIES = 64;

/** Finds, reads and draws made-up runs, so that the browser has compiled and optimised that code. */
async function rehearse(backend: Backend<BrowserFile>): Promise<void> {
  const log = new Blob([await backend.ask("warm_up_log", 0, {})]);
  const paths = Array.from({ length: FOUND_RUNS }, (_, run) => `${run}/tfevents`);
  const { units } = await backend.ask("discover", 0, { paths });
  for (const [run, plan] of units.slice(0, READ_RUNS).entries()) {
    if (pageState.peek() !== "empty") return;
    const unit = await backend.open(plan, [run === 0 ? new Blob(Array(COPIES).fill(log)) : log]);
    await backend.read(unit, "training.list", () => {});
    await backend.ask("run.curve", unit, { track: { smoothing: 0.5, pixels: 100 } });
    await backend.close(unit);
  }
}

/** Whoever needs the engines or the view hears of a failure. */
export function warmUp(): void {
  pool
    .withEach(1, async () => {})
    .then(
      () =>
        setTimeout(() => {
          if (pageState.peek() === "empty")
            void Promise.allSettled([loadLikeliestView(), pool.withEach(MOST_ENGINES, rehearse)]);
        }, IDLE_MS),
      () => {},
    );
}
