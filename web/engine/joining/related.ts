// Which dumps and checkpoints came from the same job as a training. Only their paths can tell.

/** `path` is relative to the opened folder `origin`, which is itself ".". */
export type Located = { origin: string; path: string };

const names = new WeakMap<Located, Set<string>>();

function namesOf(one: Located): Set<string> {
  const known = names.get(one) ?? new Set(one.path.split("/"));
  names.set(one, known);
  return known;
}

/** The number of names that the paths share, and a half more if `other` lies in `training`. */
function closeness(training: Located, other: Located): number {
  if (training.origin !== other.origin) return -1;
  let shared = training.path === "." || other.path.startsWith(`${training.path}/`) ? 0.5 : 0;
  for (const name of namesOf(training)) if (namesOf(other).has(name)) shared++;
  return shared;
}

/**
 * Those of `others` that belong with `own`: `b/ckpt-1` and `ckpts/b/ckpt-1` with `b/logs`, and not
 * with `a/logs`. What is as close to another training belongs with neither, unless `isRival` rules
 * that one out.
 */
export function belongingTo<T extends Located, Other extends Located>(
  own: T,
  trainings: readonly T[],
  others: readonly Other[],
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
