// Which dumps and checkpoints came from the same job as a training. Only their paths can tell.

/** `path` is relative to the opened folder `origin`, which is itself ".". */
export type Located = { origin: string; path: string };

const names = new WeakMap<Located, Set<string>>();

function namesOf(one: Located): Set<string> {
  const known = names.get(one) ?? new Set(one.path.split("/"));
  names.set(one, known);
  return known;
}

export function sharedNames(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const name of a) if (b.has(name)) shared++;
  return shared;
}

/** The number of names that the paths share, and a half more if `other` lies in `training`. */
function closenessOf(training: Located, other: Located): number {
  if (training.origin !== other.origin) return -1;
  const liesIn = training.path === "." || other.path.startsWith(`${training.path}/`);
  return sharedNames(namesOf(training), namesOf(other)) + (liesIn ? 0.5 : 0);
}

/**
 * Those of `others` that are closest to `own`. What is as close to another training belongs with
 * neither, unless `isRival` rules that one out.
 */
export function closestTo<T, Other>(
  own: T,
  trainings: readonly T[],
  others: readonly Other[],
  closeness: (training: T, other: Other) => number,
  isRival: (training: T) => boolean = () => true,
): Other[] {
  const most = others.reduce((best, other) => Math.max(best, closeness(own, other)), 0);
  const yields = (rival: T, other: Other) =>
    closeness(rival, other) < most || (closeness(rival, other) === most && !isRival(rival));
  return others.filter(
    (other) =>
      closeness(own, other) === most &&
      trainings.every((rival) => rival === own || yields(rival, other)),
  );
}

/** `b/ckpt-1` and `ckpts/b/ckpt-1` belong with `b/logs`, and not with `a/logs`. As `closestTo()`. */
export const belongingTo = <T extends Located, Other extends Located>(
  own: T,
  trainings: readonly T[],
  others: readonly Other[],
  isRival?: (training: T) => boolean,
): Other[] => closestTo(own, trainings, others, closenessOf, isRival);
