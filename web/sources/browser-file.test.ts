import { expect, test } from "vitest";
import { openBlob } from "./browser-file.ts";

test("a stream that stalls is finished by slices, with no byte lost or repeated", async () => {
  const content = Uint8Array.from({ length: 5 << 20 }, (_, i) => i % 251);
  const blob = new Blob([content]);
  blob.stream = () =>
    new ReadableStream({
      type: "bytes",
      start: (stream) => stream.enqueue(content.slice(0, 1000)),
    });
  const blocks = [];
  for await (const block of openBlob(blob).blocks(0)) blocks.push(Buffer.from(block));
  expect(blocks[0].length).toBe(1000);
  expect(Buffer.concat(blocks).equals(content)).toBe(true);
});

test("ranges that are lent at once are each the file's, up to its end", async () => {
  const content = Uint8Array.from({ length: 10 << 20 }, (_, i) => i % 251);
  const file = openBlob(new Blob([content]));
  const ranges = [
    [7, 100],
    [1, 4 << 20],
    [2, 5 << 20],
    [3, (9 << 20) + 1],
    [5 << 20, 8 << 20],
  ];
  const isRight = [];
  const check = async ([offset, size]) => {
    const room = Buffer.alloc(size);
    let filled = room;
    await file.fill(offset, size, (length) => (filled = room.subarray(0, length)));
    isRight.push(filled.equals(content.subarray(offset, offset + size)));
  };
  for (let round = 0; round < 2; round++) await Promise.all(ranges.map(check));
  expect(isRight).toEqual(Array(10).fill(true));
});
