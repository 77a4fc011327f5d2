export type Rectangle = { x: number; y: number; width: number; height: number };

/**
 * Divides a rectangle into parts whose areas are as the positive `weights`, in their order. Strips
 * are laid along the shorter side, each for as long as that makes its parts squarer.
 */
export function squarify(weights: number[], whole: Rectangle): Rectangle[] {
  const parts: Rectangle[] = [];
  let { x, y, width, height } = whole;
  let left = weights.reduce((sum, weight) => sum + weight, 0);
  while (parts.length < weights.length) {
    const isColumn = width >= height;
    const [side, room] = isColumn ? [height, width] : [width, height];
    const strip: number[] = [];
    let [sum, least, most, worst] = [0, Number.POSITIVE_INFINITY, 0, Number.POSITIVE_INFINITY];
    for (const weight of weights.slice(parts.length)) {
      [least, most] = [Math.min(least, weight), Math.max(most, weight)];
      const thickness = (room * (sum + weight)) / left;
      const length = side / (sum + weight);
      const ratio = Math.max(thickness / (least * length), (most * length) / thickness);
      if (ratio > worst) break;
      strip.push(weight);
      [sum, worst] = [sum + weight, ratio];
    }
    const thickness = (room * sum) / left;
    let along = 0;
    for (const weight of strip) {
      const length = (side * weight) / sum;
      parts.push(
        isColumn
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    left -= sum;
  }
  return parts;
}
