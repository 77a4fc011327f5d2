// How each of a model's tensors fared across a series of checkpoints, from their health scans.
import type { TensorFinding } from "#api";
import { type CheckpointHealth, isFault } from "../checkpoint-health.ts";
import { counted, formatNumber } from "../format.ts";

const FLOAT16_MAX = 65504;
/** A tensor has grown once its norm is so many times what it began with. */
export const NOTABLE_GROWTH = 4;

export const LAYER_FLAGS = ["overflows_float16", "all_zero", "never_changes"] as const;
export type LayerFlag = (typeof LAYER_FLAGS)[number];

export const FLAG_NAMES: Record<LayerFlag, string> = {
  overflows_float16: "would overflow float16",
  all_zero: "all zero",
  never_changes: "never changes",
};

/** The figures cover the finite elements. */
export type LayerCell = {
  tensor: TensorFinding;
  largest: number;
  /** These two are multiples of the first checkpoint's: see `growthOf`. */
  normGrowth: number;
  largestGrowth: number;
};

export type LayerTrend = {
  path: string;
  /** By checkpoint. Null where it lacks the tensor, or has not been scanned. */
  cells: (LayerCell | null)[];
  /** The first checkpoint in which it has grown notably, and the first in which it is bad. */
  grewAt: number | null;
  badAt: number | null;
  flags: LayerFlag[];
};

const largestOf = ({ min, max }: TensorFinding) => Math.max(-(min ?? 0), max ?? 0);
const rmsOf = ({ norm, elements }: TensorFinding) => (norm ?? 0) / Math.sqrt(elements);
const isLayer = ({ role, dtype, elements, status }: TensorFinding) =>
  role === "parameter" && dtype.includes("float") && elements > 0 && status !== "bookkeeping";
/** The bytes of a damaged tensor say nothing of training. */
const hasFigures = ({ problem, norm }: TensorFinding) => !problem && norm !== null;

/**
 * A bias that begins near zero soon is a hundred times that, which means nothing. So what is
 * smaller than the model's typical matrix at its start counts as being of that size.
 */
function growthOf(firsts: TensorFinding[], sizeOf: (tensor: TensorFinding) => number) {
  const sized = firsts.filter((tensor) => sizeOf(tensor) > 0);
  const matrices = sized.filter(({ shape }) => shape.length > 1);
  const sizes = (matrices.length > 0 ? matrices : sized).map(sizeOf).sort((a, b) => a - b);
  const floor = sizes[(sizes.length - 1) >> 1] ?? 1;
  return (now: TensorFinding, first: TensorFinding | undefined) =>
    first && hasFigures(now) ? Math.max(sizeOf(now), floor) / Math.max(sizeOf(first), floor) : 1;
}

function flagsOf(present: TensorFinding[], isWhole: boolean): LayerFlag[] {
  const figures = present.map(({ min, max, mean, norm, zeros }) =>
    [min, max, mean, norm, zeros].join(),
  );
  const isZero = present.at(-1)?.status === "all_zero";
  const isConstant =
    present.length > 1 &&
    present.every((one) => hasFigures(one) && !isFault(one)) &&
    new Set(figures).size === 1;
  const applies: Record<LayerFlag, boolean> = {
    overflows_float16: present.some((one) => hasFigures(one) && largestOf(one) > FLOAT16_MAX),
    all_zero: isZero,
    never_changes: isWhole && isConstant && !isZero,
  };
  return LAYER_FLAGS.filter((flag) => applies[flag]);
}

const positionOf = <T>(all: T[], passes: (one: T) => boolean) =>
  all.some(passes) ? all.findIndex(passes) : null;

/** The model's tensors of floats, in the order of the tree. `scans` is oldest first. */
export function layerTrends(scans: readonly (CheckpointHealth | undefined)[]): LayerTrend[] {
  const byPath = new Map<string, (TensorFinding | undefined)[]>();
  for (const [i, scan] of scans.entries()) {
    for (const tensor of scan?.tensors.filter(isLayer).sort((a, b) => a.item - b.item) ?? []) {
      const row = byPath.get(tensor.path) ?? scans.map(() => undefined);
      row[i] = tensor;
      byPath.set(tensor.path, row);
    }
  }
  const firstOf = (row: (TensorFinding | undefined)[]) => row.find((one) => one && hasFigures(one));
  const firsts = [...byPath.values()].flatMap((row) => firstOf(row) ?? []);
  const [normGrowth, largestGrowth] = [growthOf(firsts, rmsOf), growthOf(firsts, largestOf)];
  return [...byPath].map(([path, row]) => {
    const first = firstOf(row);
    const cells = row.map((tensor) =>
      tensor
        ? {
            tensor,
            largest: largestOf(tensor),
            normGrowth: normGrowth(tensor, first),
            largestGrowth: largestGrowth(tensor, first),
          }
        : null,
    );
    return {
      path,
      cells,
      grewAt: positionOf(cells, (cell) => (cell?.normGrowth ?? 1) >= NOTABLE_GROWTH),
      badAt: positionOf(row, (tensor) => !!tensor && isFault(tensor)),
      flags: flagsOf(
        row.filter((one) => one !== undefined),
        !scans.includes(undefined),
      ),
    };
  });
}

/** Those that grew or went bad first come first, and of equals the one that grew most. */
export function byFirstTrouble(a: LayerTrend, b: LayerTrend): number {
  const NEVER = Number.MAX_SAFE_INTEGER;
  const whenOf = ({ grewAt, badAt }: LayerTrend) => Math.min(grewAt ?? NEVER, badAt ?? NEVER);
  const growthAt = (trend: LayerTrend) => trend.cells[whenOf(trend)]?.normGrowth ?? 0;
  return whenOf(a) - whenOf(b) || growthAt(b) - growthAt(a) || b.flags.length - a.flags.length;
}

/** The tensor that grew before any other, unless one had gone bad earlier. */
export function firstToGrow(trends: readonly LayerTrend[]): LayerTrend | undefined {
  const [first] = trends.filter(({ grewAt }) => grewAt !== null).sort(byFirstTrouble);
  const grewAt = first?.grewAt ?? 0;
  return trends.some(({ badAt }) => badAt !== null && badAt < grewAt) ? undefined : first;
}

/** A sentence on `firstToGrow()`, if there is one. `names` are those of the checkpoints. */
export function describeGrowth(
  trends: readonly LayerTrend[],
  names: readonly string[],
): string | undefined {
  const first = firstToGrow(trends);
  if (!first || first.grewAt === null) return undefined;
  const { path, cells, grewAt } = first;
  const start = cells.findIndex((cell) => cell && hasFigures(cell.tensor));
  const normIn = (i: number) => `${formatNumber(cells[i]?.tensor.norm ?? 0, 3)} in ${names[i]}`;
  const others = trends.filter((trend) => trend.grewAt === grewAt).length - 1;
  const lead =
    others > 0
      ? `${counted(others + 1, "tensor")} grew first, and ${path} the most`
      : `${path} grew first`;
  return `${lead}: its norm went from ${normIn(start)} to ${normIn(grewAt)}.`;
}
