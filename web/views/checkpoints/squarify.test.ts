import { expect, test } from "vitest";
import { squarify } from "./squarify.ts";

test("parts have their share of the area, stay inside and do not overlap", () => {
  const weights = [50, 20, 9, 9, 5, 3, 2, 1, 1];
  const parts = squarify(weights, { x: 10, y: 20, width: 400, height: 250 });
  for (const [i, a] of parts.entries()) {
    expect(a.width * a.height).toBeCloseTo((weights[i] ?? 0) * 1000);
    expect(Math.min(a.x - 10, a.y - 20, 410 - a.x - a.width, 270 - a.y - a.height)).toBeGreaterThan(
      -1e-9,
    );
    for (const b of parts.slice(0, i)) {
      const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
      const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
      expect(Math.min(across, down)).toBeLessThan(1e-9);
    }
  }
});

test("four equal weights in a square make squares", () => {
  const parts = squarify([1, 1, 1, 1], { x: 0, y: 0, width: 2, height: 2 });
  expect(parts.map(({ width, height }) => [width, height])).toEqual(Array(4).fill([1, 1]));
});
