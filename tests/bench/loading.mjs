// Load times beside the peers', and what else a load shows.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { boundRow, duration, medians, shareRow, speedRow } from "./figures.mjs";
import { dumpFolder, eventsFolder, inCache, MILLION_TRACES } from "./inputs.mjs";
import { timeBareRead, timePage } from "./page.mjs";
import { timeRustLoader } from "./rust-loader.mjs";

export const SCALARS = {
  simple: ["5M scalars, `simple_value`", { tags: 50, steps: 100_000, style: "simple" }, 3],
  tensor: ["5M scalars, as tensors", { tags: 50, steps: 100_000, style: "tensor" }, 4],
  pool: ["5M scalars in 10 runs", { runs: 10, tags: 50, steps: 10_000 }, 2.5],
  runs: ["1,000 runs of 20 tags and 500 steps", { runs: 1000, tags: 20, steps: 500 }, 1],
};

export const IMAGES = ["1M scalars and 10,000 images", { steps: 100_000, images: 0.01 }];

/** The browser tells only of tasks over 50 ms. */
export const taskRow = (ms, most) =>
  ms > 0
    ? boundRow("… longest main-thread task", ms, duration, most)
    : ["… longest main-thread task", "under 50 ms", `at most ${most} ms`, "", "yes"];

const bareRow = ({ judged, bare }) =>
  shareRow("… with its findings", [judged, bare], duration, "a bare read", 1.4);

const whileLoading = ({ load, firstShown, longestTask }) => [
  shareRow("… first chart or rows", [firstShown, load], duration, "its load", 1 / 3),
  taskRow(longestTask, 50),
];

async function scalars([work, options, least], { data, site, rounds }) {
  const folder = inCache(eventsFolder(data, options));
  // The legend must count every point of a tag.
  const points = new RegExp(`^${options.steps.toLocaleString("en-US")}$`);
  const isFewFiles = (options.runs ?? 1) < 1000;
  const figures = await medians(
    rounds,
    () => timePage(site, folder, points),
    () => timeRustLoader(folder),
    () => (isFewFiles ? timeBareRead(folder) : {}),
  );
  return [
    speedRow(work, figures.load, "Rust loader", figures.rust, least),
    ...(isFewFiles ? [bareRow(figures)] : []),
    ...whileLoading(figures),
  ];
}

async function traces({ data, site, rounds }) {
  const folder = inCache(dumpFolder(data));
  const script = join(import.meta.dirname, "time_dump_reader.py");
  const figures = await medians(
    Math.min(rounds, 3), // The peer is slow.
    () => timePage(site, folder, MILLION_TRACES, /began as -Inf in Log/),
    () => ({
      peer: Number(
        execFileSync(process.env.TENSORFLOW_PYTHON, [script, folder], { stdio: "pipe" }),
      ),
    }),
    () => timeBareRead(folder),
  );
  const { load, verdict, peer, bare } = figures;
  return [
    speedRow("1M traces, with alerts and verdict", load + verdict, "`DebugDataReader`", peer, 25),
    bareRow({ judged: load + verdict, bare }),
    ...whileLoading(figures),
  ];
}

async function images({ data, site, rounds }) {
  const [work, options] = IMAGES;
  const folder = inCache(eventsFolder(data, options));
  const figures = await medians(
    rounds,
    () => timePage(site, folder, "100,000"),
    () => timeBareRead(folder),
  );
  return [
    shareRow(work, [figures.load, figures.bare], duration, "a bare read", 1.5),
    ...whileLoading(figures),
  ];
}

export const LOADING = {
  ...Object.fromEntries(
    Object.entries(SCALARS).map(([name, work]) => [name, (bench) => scalars(work, bench)]),
  ),
  traces,
  images,
};
