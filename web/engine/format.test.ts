import { expect, test } from "vitest";
import { formatBytes, formatExact } from "./format.ts";

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1000, "1.0 kB"],
  [9949, "9.9 kB"],
  [9960, "10 kB"],
  [999_499, "999 kB"],
  [999_500, "1.0 MB"],
  [999_999_999, "1.0 GB"],
  [5e15, "5000 TB"],
])("%d bytes are %s", (bytes, text) => expect(formatBytes(bytes)).toBe(text));

test.each([
  [Math.fround(0.1), "float32", "0.1"],
  [2 ** 31, "uint32", "2147483648"],
  [2 ** 40, "", "1099511627776"],
  [2 ** 63, "int64", "9.223372036854776e+18"],
])("%d as %j is given in full, with no invented digit", (value, dtype, text) =>
  expect(formatExact(value, dtype)).toBe(text),
);
