// Points with a known structure, and the measure by which a layout of them is judged.

/** 1,000 points of 20 dimensions, on five noisy rings that each wind through all of them. */
export function rings() {
  let seed = 1;
  function random() {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647 - 0.5;
  }
  const vector = () => Array.from({ length: 20 }, random);
  return [1, 2, 3, 4, 5].flatMap(() => {
    const [centre, ...axes] = Array.from({ length: 5 }, vector);
    return Array.from({ length: 200 }, () => {
      const angle = 2 * Math.PI * random();
      const waves = [1, 3].flatMap((turns) => [Math.cos(turns * angle), Math.sin(turns * angle)]);
      return centre.map((at, i) =>
        axes.reduce((sum, axis, k) => sum + waves[k] * axis[i], at + random() / 2),
      );
    });
  });
}

function tenNearest(points, own) {
  const square = (point) => point.reduce((sum, at, i) => sum + (at - points[own][i]) ** 2, 0);
  const others = points.map((point, i) => [square(point), i]).filter(([, i]) => i !== own);
  return others
    .sort(([a], [b]) => a - b)
    .slice(0, 10)
    .map(([, i]) => i);
}

/** The share of a point's ten nearest that are so in `places` too, over every `stride`th point. */
export function neighboursKept(points, places, stride = 1) {
  const placed = points.map((_, i) => [...places.subarray(3 * i, 3 * i + 3)]);
  let [kept, all] = [0, 0];
  for (let i = 0; i < points.length; i += stride, all += 10) {
    const near = tenNearest(placed, i);
    kept += tenNearest(points, i).filter((other) => near.includes(other)).length;
  }
  return kept / all;
}
