// The folder that an address stands for: a published one, or one that holds a single file.
import { formatCount } from "../../engine/format.ts";
import { makeProblem, messageOf, ProblemError } from "../../engine/problem.ts";
import {
  type ListedFile,
  PUBLISHED_LIST,
  type PublishedPart,
  parsePublishedList,
} from "../../engine/shared-formats.ts";
import { openBlob } from "../browser-file.ts";
import { type BrowserFolder, type RangedFile, registerFile } from "../folder.ts";
import { type Attendant, Connection, joined } from "./connection.ts";
import { HttpFailure } from "./request.ts";

const FILE_NAME = /tfevents|\.(zip|tar|tgz|gz|pb|pbtxt)$/i;

let nextKey = 0;

/** Remembers a success, but not a failure. */
function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work().catch((error) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

/** Stands for a time of change, of which only equality matters. */
const numberOf = (text: string) =>
  [...text].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 2 ** 47, 0);

function lastName(pathname: string): string {
  const name = pathname.slice(pathname.lastIndexOf("/") + 1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function fetchFailure(url: URL, error: unknown, advice = ""): ProblemError {
  const message = `cannot be fetched: ${messageOf(error)}.${advice}`;
  return new ProblemError(makeProblem("failed", url.origin + url.pathname, message));
}

async function folderOfFile(url: URL, connection: Connection): Promise<BrowserFolder> {
  const file = await connection.open(url.href).catch((error) => {
    throw fetchFailure(url, error);
  });
  const found = {
    // The same key each time, so that a second try keeps what the first learnt of an archive.
    locator: registerFile(url.href, () => file),
    size: file.size,
    modified: file.stamp === undefined ? Date.now() : numberOf(url.href + file.stamp),
  };
  const path = lastName(url.pathname);
  // An event file's run is named after its folder, as on a disk.
  const name = path.includes("tfevents") ? lastName(url.pathname.replace(/\/[^/]*$/, "")) : path;
  return { name: name || url.host, paths: [path], problems: [], find: async () => found };
}

function publishedFile(
  { size, parts }: ListedFile<PublishedPart>,
  list: URL,
  connection: Connection,
): RangedFile {
  let end = 0;
  const placed = parts.map((part) => {
    const open = once(async () => {
      const file = await connection.open(new URL(part.href, list).href);
      if (file.size === part.size) return file instanceof Blob ? openBlob(file) : file;
      const [sent, listed] = [file.size, part.size].map(formatCount);
      throw new Error(`the server's ${part.href} has ${sent} bytes, and should have ${listed}`);
    });
    end += part.size;
    return { start: end - part.size, end, open };
  });
  async function read(offset: number, length: number) {
    const pieces = placed
      .filter((part) => part.start < offset + length && part.end > offset)
      .map(async ({ start, end, open }) => {
        const from = Math.max(offset, start);
        return (await open()).read(from - start, Math.min(offset + length, end) - from);
      });
    return joined(await Promise.all(pieces));
  }
  return { size, read };
}

async function publishedFolder(url: URL, connection: Connection): Promise<BrowserFolder> {
  const isInFolder = [PUBLISHED_LIST, "index.html", ""].includes(lastName(url.pathname));
  const address = new URL(url);
  address.pathname = `${url.pathname.replace(isInFolder ? /\/[^/]*$/ : /$/, "")}/${PUBLISHED_LIST}`;
  const text = await connection.download(address.href).catch((error) => {
    const advice =
      " An address must name an archive, an event file, or a folder that tensorloupe publish wrote.";
    const isMissing = error instanceof HttpFailure && error.kind === "missing";
    throw fetchFailure(address, error, isMissing ? advice : "");
  });
  const list = parsePublishedList(await text.text(), address.origin + address.pathname);
  const files = new Map(
    list.files.map((listed) => {
      const file = publishedFile(listed, address, connection);
      const locator = registerFile(`http/${nextKey++}`, () => file);
      const modified = numberOf(listed.parts.map((part) => part.href).join());
      return [listed.path, { locator, size: listed.size, modified }];
    }),
  );
  return {
    name: list.name,
    paths: [...files.keys()],
    problems: [],
    find: async (path) => files.get(path) ?? Promise.reject(new Error("it is not in the folder")),
  };
}

/** Fetches at once, so the user must have agreed to `url`. */
export function folderAt(
  url: URL,
  attendant: Attendant,
  signal: AbortSignal,
): Promise<BrowserFolder> {
  const connection = new Connection(attendant);
  const list = FILE_NAME.test(lastName(url.pathname)) ? folderOfFile : publishedFolder;
  async function refetch(loading: AbortSignal): Promise<BrowserFolder> {
    loading.throwIfAborted();
    loading.addEventListener("abort", () => connection.cancel());
    connection.forgetRefusal();
    return { ...(await list(url, connection)), refetch };
  }
  return refetch(signal);
}
