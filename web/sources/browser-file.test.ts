import { expect, test } from "vitest";
import { openBlob } from "./browser-file.ts";

const CONTENT = Uint8Array.from({ length: 5 << 20 }, (_, i) => i % 251);

/** The blocks of a file whose stream gives 600,000 bytes, then 1,000, and then does `last`. */
async function blocksAfter(last: (stream: ReadableByteStreamController) => void) {
  const blob = new Blob([CONTENT]);
  const acts = [
    (stream) => stream.enqueue(CONTENT.slice(0, 600_000)),
    (stream) => stream.enqueue(CONTENT.slice(600_000, 601_000)),
    last,
  ];
  blob.stream = () =>
    new ReadableStream({ type: "bytes", pull: (stream) => acts.shift()?.(stream) });
  const blocks = [];
  for await (const block of openBlob(blob).blocks(0)) blocks.push(Buffer.from(block));
  return blocks;
}

test("a stream that stalls is finished by slices, with no byte lost or repeated", async () => {
  const blocks = await blocksAfter(() => {});
  expect(blocks[0].length).toBe(600_000);
  expect(Buffer.concat(blocks).equals(CONTENT)).toBe(true);
});

test("a stream that ends early gives every byte that it had", async () => {
  const blocks = await blocksAfter((stream) => {
    stream.close();
    stream.byobRequest?.respond(0);
  });
  expect(Buffer.concat(blocks).equals(CONTENT.subarray(0, 601_000))).toBe(true);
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
