// What the rows of the table share. A row is `[work, ours, against, ratio, verdict]`.

/** Times of the same work differ by this much, so a row that misses by less fails nothing. */
const NOISE = 1.25;

/** `share` is of what the target allows. */
function verdictOf(share, isTimed) {
  if (share <= 1) return "yes";
  return isTimed && share <= NOISE ? "no, within noise" : "NO";
}

export const quantile = (numbers, share) =>
  numbers.toSorted((a, b) => a - b)[
    Math.min(Math.floor(numbers.length * share), numbers.length - 1)
  ];

export const median = (numbers) => quantile(numbers, 0.5);

export const duration = (ms) =>
  ms < 200 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;

export const shareOfCore = (share) => `${(100 * share).toFixed(1)}% of a core`;

export const megabytes = (bytes) => `${Math.round(bytes / 1e6).toLocaleString("en-US")} MB`;

/** Runs the measurements in turn, round after round, and gives each figure's median. */
export async function medians(rounds, ...measurements) {
  const all = [];
  for (let round = 0; round < rounds; round++) {
    const figures = {};
    for (const measure of measurements) Object.assign(figures, await measure());
    all.push(figures);
  }
  return Object.fromEntries(
    Object.keys(all[0]).map((key) => [key, median(all.map((round) => round[key]))]),
  );
}

export const speedRow = (work, ms, peer, peerMs, least) => [
  work,
  duration(ms),
  `${peer} ${duration(peerMs)}`,
  `${(peerMs / ms).toFixed(1)}× as fast; needs ${least}`,
  verdictOf((least * ms) / peerMs, true),
];

/** For a figure that must stay within `most` times another. */
export const shareRow = (work, [ours, against], spell, what, most) => [
  work,
  spell(ours),
  `${what} ${spell(against)}`,
  `${(ours / against).toFixed(2)}×; at most ${Number(most.toFixed(2))}`,
  verdictOf(ours / against / most, spell === duration),
];

export const boundRow = (work, ours, spell, most) => [
  work,
  spell(ours),
  `at most ${spell(most)}`,
  (ours / most).toFixed(2),
  verdictOf(ours / most, spell === duration || spell === shareOfCore),
];
