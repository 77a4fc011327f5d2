import { expect, test } from "vitest";
import { gridOf } from "./grid-size.ts";

test.each([
  [30, { width: 1220, height: 750 }, { columns: 3, rowPx: 250 }],
  [30, { width: 1066, height: 630 }, { columns: 3, rowPx: 315 }],
  [4, { width: 1220, height: 750 }, { columns: 2, rowPx: 375 }],
  [2, { width: 1220, height: 750 }, { columns: 2, rowPx: 440 }],
  [1, { width: 1220, height: 750 }, { columns: 1, rowPx: 750 }],
  [30, { width: 390, height: 500 }, { columns: 1, rowPx: 250 }],
  [30, { width: 300, height: 100 }, { columns: 1, rowPx: 230 }],
])("%i charts in %o", (count, size, grid) => {
  expect(gridOf(size, count)).toEqual(grid);
});
