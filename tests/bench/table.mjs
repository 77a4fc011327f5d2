// The load of a text log beside pandas.read_csv, by processor time and without either's start-up.
import assert from "node:assert/strict";
import { join } from "node:path";
import { timeCommand, timeProgram } from "./command.mjs";
import { duration, medians, shareRow } from "./figures.mjs";
import { generated, inCache } from "./inputs.mjs";

const TIME_PANDAS = `
import sys, time, pandas
start = time.process_time()
assert len(pandas.read_csv(sys.argv[1])) == 1_000_000
print(1000 * (time.process_time() - start))
`;

export async function table({ data, rounds }) {
  const [small, large] = ["1", "1000000"].map((rows) =>
    inCache(generated(data, process.execPath, "make-table.mjs", (out) => [out, rows])),
  );
  const { ours, peer } = await medians(
    rounds,
    () => {
      const { cpuMs, stdout } = timeCommand("inspect", large);
      assert.match(stdout, /train_loss.*1,000,000/);
      return { ours: cpuMs - timeCommand("inspect", small).cpuMs };
    },
    () => {
      const args = ["-c", TIME_PANDAS, join(large, "metrics.csv")];
      return { peer: Number(timeProgram(process.env.PANDAS_PYTHON, args).stdout) };
    },
  );
  return [shareRow("1M rows of CSV, processor time", [ours, peer], duration, "`read_csv`", 2)];
}
