// Regular expressions that come from the user, a link or a file, and must not freeze the page.
//
// A browser's matcher backtracks, and may try one place of a pattern at one place of a text millions
// of times. So it gets only the texts on which the pattern is provably cheap. The others go to a
// matcher that tries each such pair once, and leaves single characters and lookarounds to the browser.

const TOKEN =
  /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|.)|\[(?:\\.|[^\]])*\]|\(\?(?:<?[=!:]|<\w+>)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,)?(\d*)\})(\??)$/;
const LOOKAROUND = /^\(\?<?[=!]$/;
const CAPTURING = /^\((\?<\w+>)?$/;

const LONGEST_PATTERN = 300;
const LONGEST_TEXT = 4096;
const MOST_STEPS = 1000;
const MOST_BRANCHES = 100;
/** Up to so many tries the browser's matcher is the faster. */
const MOST_NATIVE_TRIES = 1e5;
/** Of all lookarounds together, since each way may scan the whole text from every place in it. */
const MOST_LOOKAROUND_WAYS = 32;

/** Jumps are relative, so that a list of steps can be repeated. The first of several is preferred. */
type Step = { atom: RegExp; lookaroundWays: number } | { jumps: number[] } | { mark: number };

/** A part of a pattern. Backtracking tries it in at most `ways * (text.length + 1) ** degree` ways. */
type Part = { steps: Step[]; ways: number; degree: number };

function repeated({ steps: body, ways, degree }: Part, quantifier: RegExpExecArray): Part {
  const [, sign, from, comma, to, lazy] = quantifier;
  const least = sign ? Number(sign === "+") : Number(from);
  const most = sign === "?" ? 1 : sign || (comma && !to) ? null : Number(to || from);
  if ((most ?? least + 1) * (body.length + 1) > MOST_STEPS) throw new RangeError("too long");
  const choice = (skip: number): Step => ({ jumps: lazy ? [skip, 1] : [1, skip] });
  let rest: Step[] = [];
  if (most === null) rest = [choice(body.length + 2), ...body, { jumps: [-body.length - 1] }];
  for (let i = least; i < (most ?? 0); i++)
    rest = [choice(body.length + rest.length + 1), ...body, ...rest];
  const steps = [...Array.from({ length: least }, () => body).flat(), ...rest];
  if (most === 1) return { steps, ways: ways + 1, degree };
  // To repeat what can itself match in several ways, as (a+)+ does, takes exponential time.
  return { steps, ways: ways === 1 && degree === 0 ? 1 : Number.POSITIVE_INFINITY, degree: 1 };
}

/** Takes a valid pattern. Throws for one whose cost it cannot bound. */
function compile(source: string, flags: string): Part & { groups: number } {
  const tokens = source.match(TOKEN) ?? [];
  let at = 0;
  let groups = 0;
  const atom = (text: string, lookaroundWays = 0): Step[] => [
    { atom: new RegExp(text, flags), lookaroundWays },
  ];

  function term(): Part {
    const [start, token = ""] = [at, tokens[at++]];
    if (/^\\[\dk]/.test(token)) throw new RangeError("a back reference");
    if (!token.startsWith("(")) return { steps: atom(token), ways: 1, degree: 0 };
    const mark = CAPTURING.test(token) ? 2 * ++groups : 0;
    const body = alternatives();
    const whole = tokens.slice(start, ++at).join("");
    if (mark) return { ...body, steps: [{ mark }, ...body.steps, { mark: mark + 1 }] };
    if (!LOOKAROUND.test(token)) return body;
    if (body.degree > 1) throw new RangeError("too costly");
    return { ...body, steps: atom(whole, body.ways) };
  }

  function alternatives(): Part {
    const first: Part = { steps: [], ways: 1, degree: 0 };
    while (at < tokens.length && tokens[at] !== "|" && tokens[at] !== ")") {
      const body = term();
      const quantifier = QUANTIFIER.exec(tokens[at] ?? "");
      if (quantifier) at++;
      const { steps, ways, degree } = quantifier ? repeated(body, quantifier) : body;
      first.steps.push(...steps);
      first.ways *= ways;
      first.degree += degree;
    }
    if (tokens[at] !== "|") return first;
    at++;
    const rest = alternatives();
    const fork: Step = { jumps: [1, first.steps.length + 2] };
    return {
      steps: [fork, ...first.steps, { jumps: [rest.steps.length + 1] }, ...rest.steps],
      ways: first.ways + rest.ways,
      degree: Math.max(first.degree, rest.degree),
    };
  }

  const { steps, ways, degree } = alternatives();
  const branches = steps.filter((step) => "jumps" in step && step.jumps.length > 1).length;
  if (steps.length > MOST_STEPS || branches > MOST_BRANCHES) throw new RangeError("too long");
  const looks = steps.reduce((sum, step) => sum + ("atom" in step ? step.lookaroundWays : 0), 0);
  if (looks > MOST_LOOKAROUND_WAYS) throw new RangeError("too costly");
  return { steps: [{ mark: 0 }, ...steps, { mark: 1 }], ways, degree, groups };
}

/** Returns where each group of the first match begins and ends. */
function search(steps: Step[], text: string, lastStart: number): number[] | null {
  const tried = new Uint8Array(steps.length * (text.length + 1));
  const waiting: [step: number, at: number, marks: number[]][] = [];
  for (let start = lastStart; start >= 0; start--) waiting.push([0, start, []]);
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [number, at, marks] = next;
    const step = steps[number];
    if (!step) return marks;
    if (tried[at * steps.length + number]) continue;
    tried[at * steps.length + number] = 1;
    if ("jumps" in step) {
      for (const jump of step.jumps.toReversed()) waiting.push([number + jump, at, marks]);
    } else if ("mark" in step) {
      waiting.push([number + 1, at, Object.assign(marks.slice(), { [step.mark]: at })]);
    } else {
      step.atom.lastIndex = at;
      if (step.atom.test(text)) waiting.push([number + 1, step.atom.lastIndex, marks]);
    }
  }
  return null;
}

/** Keeps no place from one match to the next, and matches no text of over 4,096 characters. */
class BoundedPattern extends RegExp {
  readonly #program: ReturnType<typeof compile>;

  constructor(source: string, flags: "i" | "y") {
    super(source, flags);
    this.#program = compile(source, flags === "i" ? "iy" : "y");
  }

  override exec(text: string): RegExpExecArray | null {
    const { steps, ways, degree, groups } = this.#program;
    this.lastIndex = 0;
    if (text.length > LONGEST_TEXT) return null;
    if (ways * (text.length + 1) ** (degree + 1) <= MOST_NATIVE_TRIES) return super.exec(text);
    const marks = search(steps, text, this.sticky ? 0 : text.length);
    if (!marks) return null;
    const parts = Array.from({ length: groups + 1 }, (_, i) =>
      marks[2 * i + 1] === undefined ? undefined : text.slice(marks[2 * i], marks[2 * i + 1]),
    );
    return Object.assign(parts, { index: marks[0], input: text }) as RegExpExecArray;
  }
}

/**
 * Null for text that is not a regular expression, or is one that could freeze the page. With "y" it
 * minds case, and matches only from the start. Use it as it is: a copy would have no bound.
 */
export function patternOf(filter: string, flags: "i" | "y" = "i"): RegExp | null {
  if (filter.length > LONGEST_PATTERN) return null;
  try {
    return new BoundedPattern(filter, flags);
  } catch {
    return null;
  }
}

/** Whether a filter is a regular expression that `patternOf()` refuses, and so matches only as text. */
export function isRefusedPattern(filter: string): boolean {
  try {
    new RegExp(filter);
    return patternOf(filter) === null;
  } catch {
    return false;
  }
}

/** A filter matches as a regular expression or as plain text, in either case. */
export function matcherOf(filter: string): (text: string) => boolean {
  const pattern = patternOf(filter);
  const plain = filter.toLowerCase();
  return (text) => text.toLowerCase().includes(plain) || (pattern?.test(text) ?? false);
}
