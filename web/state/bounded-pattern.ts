// A browser's matcher may try one place of a pattern at one place of a text millions of times. This
// one tries each pair once. Characters, classes, anchors and lookarounds are left to the browser.

const TOKEN =
  /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|.)|\[(?:\\.|[^\]])*\]|\(\?(?:<?[=!:]|<\w+>)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,)?(\d*)\})(\??)$/;
const LOOKAROUND = /^\(\?<?[=!]$/;
const CAPTURING = /^\((\?<\w+>)?$/;

const MOST_STEPS = 1000;
const LONGEST_TEXT = 4096;
/** Up to so many tries the browser's matcher is the faster. */
const MOST_NATIVE_TRIES = 1e5;

/** Jumps are relative, so that a list of steps can be repeated. The first of several is preferred. */
type Step = { atom: RegExp } | { jumps: number[] } | { mark: number };

const repeats = (token: string) => QUANTIFIER.test(token) && !token.startsWith("?");

function repeated(body: Step[], quantifier: RegExpExecArray): Step[] {
  const [, sign, from, comma, to, lazy] = quantifier;
  const least = sign ? Number(sign === "+") : Number(from);
  const most = sign === "?" ? 1 : sign || (comma && !to) ? null : Number(to || from);
  if ((most ?? least + 1) * (body.length + 1) > MOST_STEPS) throw new RangeError("too long");
  const choice = (skip: number): Step => ({ jumps: lazy ? [skip, 1] : [1, skip] });
  let rest: Step[] = [];
  if (most === null) rest = [choice(body.length + 2), ...body, { jumps: [-body.length - 1] }];
  for (let i = least; i < (most ?? 0); i++)
    rest = [choice(body.length + rest.length + 1), ...body, ...rest];
  return [...Array.from({ length: least }, () => body).flat(), ...rest];
}

/** Takes the tokens of a valid pattern. Throws for one whose cost it cannot bound. */
function compile(tokens: string[], flags: string): { steps: Step[]; groups: number } {
  let at = 0;
  let groups = 0;
  const atom = (source: string): Step[] => [{ atom: new RegExp(source, flags) }];

  function term(): Step[] {
    const [start, token = ""] = [at, tokens[at++]];
    if (!token.startsWith("(")) {
      if (/^\\[\dk]/.test(token)) throw new RangeError("a back reference");
      return atom(token);
    }
    const mark = CAPTURING.test(token) ? 2 * ++groups : 0;
    const body = alternatives();
    const whole = tokens.slice(start, ++at);
    if (!LOOKAROUND.test(token)) return mark ? [{ mark }, ...body, { mark: mark + 1 }] : body;
    if (whole.filter(repeats).length > 1) throw new RangeError("a costly lookaround");
    return atom(whole.join(""));
  }

  function alternatives(): Step[] {
    const first: Step[] = [];
    while (at < tokens.length && tokens[at] !== "|" && tokens[at] !== ")") {
      const body = term();
      const quantifier = QUANTIFIER.exec(tokens[at] ?? "");
      if (quantifier) at++;
      first.push(...(quantifier ? repeated(body, quantifier) : body));
    }
    if (tokens[at] !== "|") return first;
    at++;
    const rest = alternatives();
    return [{ jumps: [1, first.length + 2] }, ...first, { jumps: [rest.length + 1] }, ...rest];
  }

  const steps = [{ mark: 0 }, ...alternatives(), { mark: 1 }];
  return { steps, groups };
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
export class BoundedPattern extends RegExp {
  readonly #program: ReturnType<typeof compile>;
  readonly #repeats: number;
  readonly #choices: number;

  constructor(source: string, flags: "i" | "y") {
    super(source, flags);
    const tokens = source.match(TOKEN) ?? [];
    this.#program = compile(tokens, flags === "i" ? "iy" : "y");
    this.#repeats = tokens.filter(repeats).length;
    this.#choices = tokens.filter((token) => /^[?|]/.test(token)).length;
  }

  override exec(text: string): RegExpExecArray | null {
    this.lastIndex = 0;
    if (text.length > LONGEST_TEXT) return null;
    const tries = (text.length + 1) ** (this.#repeats + 1) * 2 ** this.#choices;
    if (tries <= MOST_NATIVE_TRIES) return super.exec(text);
    const marks = search(this.#program.steps, text, this.sticky ? 0 : text.length);
    if (!marks) return null;
    const parts = Array.from({ length: this.#program.groups + 1 }, (_, i) =>
      marks[2 * i + 1] === undefined ? undefined : text.slice(marks[2 * i], marks[2 * i + 1]),
    );
    return Object.assign(parts, { index: marks[0], input: text }) as RegExpExecArray;
  }
}
