// Long names of runs mostly say the same. This keeps what tells them apart.

/** Names that are all this short fit anywhere as they are. */
const SHORT_ENOUGH = 24;

/** A word keeps the number or value that follows it, as in "lr_0.1", "seed-3" and "opt=sgd". */
const WORD = /[^/_,\s=-][^/_,=-]*(?:=[^/_,\s]+|[_-](?=\d)[\d.]+(?:e-?\d+)?[^/_,\s=-]*)*/g;

function shortened(name: string, shared: ReadonlySet<string>): string {
  let [short, end, hasGap] = ["", 0, false];
  for (const { 0: word, index } of name.matchAll(WORD)) {
    if (shared.has(word)) hasGap = true;
    else {
      short += (short === "" ? "" : hasGap ? "…" : name.slice(end, index)) + word;
      hasGap = false;
    }
    end = index + word.length;
  }
  return short;
}

/** From each name to its short form, without the words that all have. No two become the same. */
export function shortNames(names: readonly string[]): ReadonlyMap<string, string> {
  const all = [...new Set(names)];
  if (all.length < 2 || all.every(({ length }) => length <= SHORT_ENOUGH)) return new Map();
  const [first = new Set<string>(), ...others] = all.map((name) => new Set(name.match(WORD)));
  const shared = new Set([...first].filter((word) => others.every((words) => words.has(word))));
  if (shared.size === 0) return new Map();
  const short = new Map(all.map((name) => [name, shortened(name, shared) || name]));
  return new Set(short.values()).size === all.length ? short : new Map();
}
