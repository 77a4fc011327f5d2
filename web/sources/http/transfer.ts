// Gets the bytes of one address: by range where the host does that properly, and else whole.
import { type Answer, HttpFailure, request, type Target, withRetries } from "./request.ts";

const PROBE_BYTES = 64 << 10;
const BLOB_PIECE_BYTES = 16 << 20;

/** A file that the host serves by range. `stamp` changes when the file does, if the host says. */
export type Ranges = { size: number; stamp: string; head: Uint8Array<ArrayBuffer> };

/** What later answers must agree with. */
export type KnownFile = {
  size: number;
  /** Null for a file whose name fixes its content. */
  stamp: string | null;
  /** The first bytes of a file that may grow, or else null. */
  logStart: Uint8Array | null;
};

export const WEB_PAGE_INSTEAD =
  "the host sent a web page in its place, such as a sign-in page. Open the address in a tab of " +
  "its own, and sign in or download the file there";

const stampOf = ({ headers }: Answer) => headers.get("ETag") ?? headers.get("Last-Modified") ?? "";

function lengthOf({ headers }: Answer): number | undefined {
  const text = headers.get("Content-Length");
  return text === null ? undefined : Number(text);
}

function rangeOf({ headers }: Answer) {
  const match = headers.get("Content-Range")?.match(/^bytes (\d+)-(\d+)\/(\d+)$/i);
  if (!match) return undefined;
  const [, first = 0, last = 0, total = 0] = match.map(Number);
  return { first, length: last - first + 1, total };
}

/** Hands the bytes to the browser in pieces, which it may keep on disk. */
async function blobOf(answer: Answer, onBytes: (bytes: number) => void = () => {}): Promise<Blob> {
  const pieces: Blob[] = [];
  let chunks: Uint8Array<ArrayBuffer>[] = [];
  let bytes = 0;
  for await (const chunk of answer.body()) {
    chunks.push(chunk);
    bytes += chunk.length;
    onBytes(bytes);
    if (bytes < (pieces.length + 1) * BLOB_PIECE_BYTES) continue;
    pieces.push(new Blob(chunks));
    chunks = [];
  }
  return new Blob([...pieces, ...chunks]);
}

/** Another origin may hide Content-Range, but never Content-Length. */
async function hiddenSize(target: Target): Promise<number | undefined> {
  const answer = await request(target, "0-");
  answer.discard();
  return answer.status === 206 ? lengthOf(answer) : undefined;
}

/** Null if the host's ranges cannot be trusted: those of a gzipped answer are not the file's. */
async function fromFirstRange(target: Target, answer: Answer): Promise<Blob | Ranges | null> {
  if ((answer.headers.get("Content-Encoding") ?? "identity") !== "identity") {
    answer.discard();
    return null;
  }
  const range = rangeOf(answer);
  const head = await blobOf(answer);
  if (head.size !== (lengthOf(answer) ?? range?.length) || (range && range.first !== 0))
    return null;
  const size = range?.total ?? (await hiddenSize(target));
  if (size === undefined || size < head.size) return null;
  if (size === head.size) return head;
  return { size, stamp: stampOf(answer), head: new Uint8Array(await head.arrayBuffer()) };
}

export function download(target: Target, onBytes?: (bytes: number) => void): Promise<Blob> {
  return withRetries(async () => blobOf(await request(target), onBytes));
}

/** The whole file if it is small or the host ignores Range. `onBytes` follows such a download. */
export async function probe(target: Target, onBytes: (bytes: number) => void) {
  let failures = 0;
  async function attempt() {
    const answer = await request(target, `0-${PROBE_BYTES - 1}`);
    if (answer.status === 200) return blobOf(answer, onBytes);
    return answer.status === 206 ? fromFirstRange(target, answer) : null; // Or it is empty.
  }
  const found = await withRetries(() =>
    attempt().catch((error) => {
      // A gzipped answer to a range fails just as a dropped connection does, but every time.
      if (error instanceof HttpFailure && error.kind === "passing" && ++failures > 2) return null;
      throw error;
    }),
  );
  return found ?? download(target, onBytes);
}

async function beginsWith(target: Target, start: Uint8Array): Promise<boolean> {
  const answer = await request(target, `0-${start.length - 1}`);
  const bytes: number[] = [];
  for await (const chunk of answer.body()) {
    if (bytes.push(...chunk.subarray(0, start.length)) >= start.length) break;
  }
  answer.discard();
  return start.every((byte, i) => bytes[i] === byte);
}

/** A log may have grown. Any other change would mix two files. */
async function checkUnchanged(answer: Answer, file: KnownFile, target: Target): Promise<void> {
  // A session may end between two ranges.
  const isHtml = answer.headers.get("Content-Type")?.includes("text/html");
  if (isHtml && answer.status === 200 && lengthOf(answer) !== file.size)
    throw new HttpFailure("final", WEB_PAGE_INSTEAD);
  const total = rangeOf(answer)?.total;
  const isSame =
    (total ?? file.size) === file.size && (file.stamp === null || stampOf(answer) === file.stamp);
  const hasGrown = async () =>
    file.logStart !== null && (total ?? Infinity) > file.size && beginsWith(target, file.logStart);
  if (answer.status === 416 || !(isSame || (await hasGrown())))
    throw new HttpFailure("final", "it changed on the server while it was read");
}

/** The range must lie within the file. After a dropped connection only the rest is asked for. */
export function readRange(
  target: Target,
  file: KnownFile,
  offset: number,
  size: number,
): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(size);
  let filled = 0;
  async function attempt() {
    while (filled < size) {
      const [before, from] = [filled, offset + filled];
      const answer = await request(target, `${from}-${offset + size - 1}`);
      await checkUnchanged(answer, file, target).catch((error) => {
        answer.discard();
        throw error;
      });
      // A cache that lacks the file may send all of it for once.
      let position = answer.status === 206 ? (rangeOf(answer)?.first ?? from) : 0;
      for await (const chunk of position > from ? [] : answer.body()) {
        const wanted = chunk.subarray(offset + filled - position).subarray(0, size - filled);
        bytes.set(wanted, filled);
        filled += wanted.length;
        position += chunk.length;
        if (filled === size && answer.status !== 206) break;
      }
      answer.discard();
      if (filled === before) throw new HttpFailure("passing", "the server sent the wrong range");
    }
    return bytes;
  }
  return withRetries(attempt, () => filled);
}
