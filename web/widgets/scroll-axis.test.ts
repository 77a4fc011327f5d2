import { expect, test } from "vitest";
import { ScrollAxis, visibleItems } from "./scroll-axis.ts";

test("a short list scrolls pixel for pixel", () => {
  const axis = new ScrollAxis(2400, 240);
  expect([axis.spacerPx, axis.offsetOf(100), axis.scrollOf(100), axis.offsetOf(9999)]).toEqual([
    2400, 100, 100, 2160,
  ]);
});

test("the end of the bar of a long list is its last row", () => {
  const axis = new ScrollAxis(10_000_000 * 24, 240);
  const offset = axis.offsetOf(axis.spacerPx - 240.5);
  expect(visibleItems(offset, 240, 24, 10_000_000)).toEqual({ begin: 9_999_990, end: 10_000_000 });
});

test("a near item is revealed by the least move, and a far one in the middle", () => {
  const axis = new ScrollAxis(24_000, 240);
  expect([axis.reveal(0, 48, 24), axis.reveal(0, 240, 24), axis.reveal(0, 2400, 24)]).toEqual([
    0, 24, 2292,
  ]);
});
