import { expect, test } from "vitest";
import { fromFrames, toFrame } from "./launcher-wire.ts";

async function decode(pieces: Uint8Array[]) {
  const values = [];
  for await (const value of fromFrames(pieces)) values.push(value);
  return values;
}

const VALUES = [{ x: Float64Array.of(1, Number.NaN), y: -Infinity }, "é", { z: Uint8Array.of(7) }];
const BYTES = Buffer.concat(VALUES.map(toFrame));

test("frames survive being cut anywhere", async () => {
  for (let cut = 0; cut <= BYTES.length; cut++) {
    expect(await decode([BYTES.subarray(0, cut), BYTES.subarray(cut)])).toEqual(VALUES);
  }
  expect(await decode([...BYTES].map((byte) => Uint8Array.of(byte)))).toEqual(VALUES);
});

test("a message that ends inside a frame is refused", async () => {
  for (const end of [3, 8, BYTES.length - 1]) {
    await expect(decode([BYTES.subarray(0, end)])).rejects.toThrow("cut short");
  }
});
