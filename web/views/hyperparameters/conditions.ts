// The language of a column's filter.
import type { Cell } from "./cells.ts";

export const CONDITION_HELP = [
  "0.01    <0.01    >=32    1e-4..1e-2",
  'adam (contains)    "adam" (exactly)    - (no value)',
  "Commas separate alternatives. A leading ! negates them all.",
].join("\n");

type Test = (cell: Cell | undefined) => boolean;

const ALTERNATIVE = /\s*"(?:[^"\\]|\\.)*"\s*|[^,]+/g;

const numberOf = (text: string) => (text.trim() === "" ? Number.NaN : Number(text));

function unquoted(text: string): string | null {
  try {
    return text.startsWith('"') ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

function comparison(text: string): ((number: number) => boolean) | null {
  const [, sign, operand = ""] = /^([<>]=?)(.*)/.exec(text) ?? [];
  const bound = numberOf(operand);
  if (sign && !Number.isNaN(bound)) {
    return (number) =>
      (sign.startsWith("<") ? number < bound : number > bound) ||
      (sign.endsWith("=") && number === bound);
  }
  const [low = "", high, extra] = text.split("..");
  if (high === undefined || extra !== undefined) return null;
  const [from, to] = [Number(low.trim() || -Infinity), Number(high.trim() || Infinity)];
  return Number.isNaN(from) || Number.isNaN(to) ? null : (number) => number >= from && number <= to;
}

function alternative(text: string): Test {
  if (text === "-") return (cell) => !cell;
  const exact = unquoted(text);
  if (exact !== null) return (cell) => cell?.text === exact;
  const compare = comparison(text);
  if (compare) return (cell) => typeof cell?.number === "number" && compare(cell.number);
  const plain = text.replace(/^["=]\s*/, "").toLowerCase();
  const number = numberOf(plain);
  return (cell) => {
    if (!cell) return false;
    // A number matches as it was logged and as it is shown.
    return cell.number !== null && !Number.isNaN(number)
      ? cell.number === number || Number(cell.label) === number
      : cell.label.toLowerCase().includes(plain);
  };
}

/** Null for a condition that says nothing yet, such as a sign without its number. */
export function parseCondition(condition: string): Test | null {
  const [, negation = "", rest = ""] = /^\s*(!=?)?(.*)/s.exec(condition) ?? [];
  const tests = (rest.match(ALTERNATIVE) ?? [])
    .map((text) => text.trim())
    .filter((text) => !/^[<>]?=?$/.test(text))
    .map(alternative);
  return tests.length === 0 ? null : (cell) => tests.some((test) => test(cell)) === !negation;
}

/** The alternative that matches this cell's value and no other. */
export const exactly = (cell: Cell | undefined): string => (cell ? JSON.stringify(cell.text) : "-");
