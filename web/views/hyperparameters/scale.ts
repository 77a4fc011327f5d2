// An axis for a column whose cells may be numbers, texts, NaN or absent, all at once.
import { formatNumber } from "../../engine/format.ts";
import { linearTicks, logTicks } from "../../widgets/chart/ticks.ts";
import { type Cell, compareCells } from "./cells.ts";
import { exactly } from "./conditions.ts";

export type Tick = { at: number; label: string; number: number | null };

const LOG_RATIO = 50;
/** Up to this many distinct numbers are their own ticks. */
const FEW_NUMBERS = 7;

const isPlottable = (cell: Cell | undefined): cell is Cell & { number: number } =>
  Number.isFinite(cell?.number);

/** Whether positive numbers, in order, span a wide range and spread more evenly as logarithms. */
function suitsLog(numbers: number[]): boolean {
  const [low = 1, high = 1, median = 1] = [0, -1, (numbers.length - 1) >> 1].map((i) =>
    numbers.at(i),
  );
  const linearPlace = (median - low) / (high - low);
  const logPlace = Math.log(median / low) / Math.log(high / low);
  return high / low >= LOG_RATIO && Math.abs(logPlace - 0.5) <= Math.abs(linearPlace - 0.5);
}

const ROUND_TICKS = 7;

const roundNumbers = (from: number, to: number, isLog: boolean) =>
  (isLog ? logTicks : linearTicks)({ from, to }, ROUND_TICKS).map((tick) => tick.value);

/** Places run from 0 to 1. Whatever is not a finite number has a slot of its own, below them. */
export class Scale {
  readonly canBeLog: boolean;
  readonly isLog: boolean;
  /** In rising order of place. */
  readonly ticks: Tick[];
  /** Where the numbers begin. */
  readonly numbersFrom: number;
  readonly #numbers: number[];
  readonly #slots = new Map<string | undefined, { at: number; cell: Cell | undefined }>();
  readonly #low: number;
  readonly #high: number;

  constructor(cells: readonly (Cell | undefined)[], wantsLog?: boolean) {
    const numbers = [...new Set(cells.filter(isPlottable).map((cell) => cell.number))];
    this.#numbers = numbers.sort((a, b) => a - b);
    const [low = 0, high = 0] = [numbers[0], numbers.at(-1)];
    this.canBeLog = low > 0 && high > low;
    this.isLog = this.canBeLog && (wantsLog ?? suitsLog(numbers));
    [this.#low, this.#high] = [this.#warp(low), this.#warp(high)];

    const others = new Map(cells.filter((c) => !isPlottable(c)).map((c) => [c?.text, c]));
    const slots = [...others.values()].map((cell) => ({ cell }));
    slots.sort((a, b) => compareCells(b.cell, a.cell));
    this.numbersFrom = numbers.length > 0 ? Math.min(slots.length * 0.11, 0.6) : 1;
    for (const [i, { cell }] of slots.entries()) {
      const share = (i + (numbers.length > 0 ? 0 : 0.5)) / slots.length;
      this.#slots.set(cell?.text, { at: share * this.numbersFrom, cell });
    }

    const tickNumbers =
      numbers.length <= FEW_NUMBERS ? numbers : roundNumbers(low, high, this.isLog);
    const digits = [3, 4, 6, 9, 17].find(
      (count) => new Set(tickNumbers.map((n) => formatNumber(n, count))).size >= tickNumbers.length,
    );
    this.ticks = [
      ...[...this.#slots.values()].map(({ at, cell }) => ({
        at,
        label: cell?.label ?? "no value",
        number: cell?.number ?? null,
      })),
      ...tickNumbers.map((number) => ({
        at: this.#placeNumber(number),
        label: formatNumber(number, digits),
        number,
      })),
    ];
  }

  /** Requires one of the cells that the scale was made from. */
  place(cell: Cell | undefined): number {
    if (isPlottable(cell)) return this.#placeNumber(cell.number);
    return this.#slots.get((cell as Cell | undefined)?.text)?.at ?? 0;
  }

  /** The condition that the cells between two places meet, and no others. Empty if there are none. */
  conditionBetween(from: number, to: number): string {
    const isWithin = (at: number) => at >= from && at <= to;
    const parts = [...this.#slots.values()].filter(({ at }) => isWithin(at));
    const slots = parts.map(({ cell }) => exactly(cell));
    const inside = this.#numbers.filter((number) => isWithin(this.#placeNumber(number)));
    const [first, last] = [inside[0], inside.at(-1)];
    if (first === undefined || last === undefined) return slots.join(", ");
    const before = this.#numbers[this.#numbers.indexOf(first) - 1] ?? -Infinity;
    const after = this.#numbers[this.#numbers.indexOf(last) + 1] ?? Infinity;
    const range = `${shortestBound(first, before)}..${shortestBound(last, after)}`;
    return [range, ...slots].join(", ");
  }

  #warp(number: number): number {
    // Halving keeps the difference of any two doubles finite.
    return this.isLog ? Math.log(number) : number / 2;
  }

  #placeNumber(number: number): number {
    const span = this.#high - this.#low;
    const share = span > 0 ? (this.#warp(number) - this.#low) / span : 0.5;
    return this.numbersFrom + share * (1 - this.numbersFrom);
  }
}

/** A short number that is `inside` or lies beyond it, without reaching `outside`. */
function shortestBound(inside: number, outside: number): number {
  const way = Math.sign(outside - inside);
  const magnitude = Math.floor(Math.log10(Math.abs(inside)));
  for (let digits = 3; digits <= 15; digits++) {
    for (const nudge of [0, way * 10 ** (magnitude - digits + 1)]) {
      const bound = Number((inside + nudge).toPrecision(digits));
      if (way * bound >= way * inside && way * bound < way * outside) return bound;
    }
  }
  return inside;
}
