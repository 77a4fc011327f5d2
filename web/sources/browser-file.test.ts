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

test.each([
  [7, 100],
  [3, (9 << 20) + 1],
  [5 << 20, 64 << 20],
])("the range at %d of %d bytes is the file's, up to its end", async (offset, size) => {
  const content = Uint8Array.from({ length: 10 << 20 }, (_, i) => i % 251);
  const bytes = await openBlob(new Blob([content])).read(offset, size);
  expect(Buffer.from(bytes).equals(content.subarray(offset, offset + size))).toBe(true);
});
