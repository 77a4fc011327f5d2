// While the user looks for a folder, the page does what would otherwise delay its first chart.
import { pageState } from "../state/loading.ts";
import { pool } from "../state/pool.ts";
import { loadLikeliestView } from "./views.ts";

const IDLE_MS = 200;
const MOST_ENGINES = 2;
const COPIES = 16;

/** Reads and draws a made-up run, so that the browser has compiled and optimised that code. */
async function rehearse(): Promise<void> {
  await pool.withEach(MOST_ENGINES, async (backend) => {
    const file = new Blob(Array(COPIES).fill(await backend.ask("warm_up_log", 0, {})));
    const [plan] = (await backend.ask("discover", 0, { paths: ["tfevents"] })).units;
    if (!plan || pageState.peek() !== "empty") return;
    const unit = await backend.open(plan, [file]);
    await backend.read(unit, () => {});
    await backend.ask("training.list", unit, {});
    await backend.ask("run.curve", unit, { track: { smoothing: 0.5, pixels: 100 } });
    await backend.close(unit);
  });
}

/** Whoever needs the engines or the view hears of a failure. */
export function warmUp(): void {
  pool
    .withEach(1, async () => {})
    .then(
      () =>
        setTimeout(() => {
          if (pageState.peek() === "empty")
            void Promise.allSettled([loadLikeliestView(), rehearse()]);
        }, IDLE_MS),
      () => {},
    );
}
