// Which dumps and checkpoints came from the same job as a training. Only their paths can tell, and
// a training's is its folder: that of its unit.
type Placed = { origin: string; unit: { plan: { name: string } } };

const partsOf = ({ origin, unit }: Placed) => new Set([origin, ...unit.plan.name.split("/")]);

/**
 * Those of `others` that belong with `run`. Each belongs with the trainings with whose paths it shares
 * the most names: `b/ckpt-1` and `ckpts/b/ckpt-1` with `b/logs`, and not with `a/logs`.
 */
export function belongingTo<T extends Placed>(
  run: Placed,
  runs: readonly Placed[],
  others: readonly T[],
): T[] {
  const [own, rivals] = [partsOf(run), runs.map(partsOf)];
  const sharedBy = (a: Set<string>, b: Set<string>) => [...a].filter((part) => b.has(part)).length;
  const scored = others.map((other) => ({ other, shared: sharedBy(partsOf(other), own) }));
  const most = scored.reduce((best, { shared }) => Math.max(best, shared), 0);
  return scored
    .filter(({ other, shared }) => {
      if (shared < most) return false;
      const parts = partsOf(other);
      return rivals.every((rival) => sharedBy(parts, rival) <= shared);
    })
    .map(({ other }) => other);
}
