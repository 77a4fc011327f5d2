import type { GraphBox, GraphScene } from "#api";

export const DIRECTIONS: Record<string, readonly [number, number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

/** A frame counts as its title. */
const middleOf = (box: GraphBox) =>
  [box.x + box.width / 2, box.y + (box.is_open ? 0 : box.height / 2)] as const;

/** The nearest box in a direction, where a way to the side counts for more than one ahead. */
export function boxTowards(
  scene: GraphScene,
  from: GraphBox,
  [dx, dy]: readonly [number, number],
): GraphBox | undefined {
  const [x, y] = middleOf(from);
  let best: GraphBox | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const box of scene.boxes) {
    const [bx, by] = middleOf(box);
    const ahead = (bx - x) * dx + (by - y) * dy;
    const aside = Math.abs((bx - x) * dy + (by - y) * dx);
    const cost = ahead + aside * (dx === 0 ? 0.6 : 4);
    if (ahead > 4 && cost < least) [best, least] = [box, cost];
  }
  return best;
}
