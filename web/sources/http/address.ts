// The folder that an address stands for: a published one, or one that holds a single file.

import type { UnitKind } from "#api";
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
import { Connection, type FetchHooks, joined } from "./connection.ts";
import { HttpFailure } from "./request.ts";
import { WEB_PAGE_INSTEAD } from "./transfer.ts";

/** As `publish` names the parts of files. */
const HASHED_NAME = /(^|\/)[\da-f]{20}\.bin$/;

const WEB_PAGE =
  /^\s*<(!doctype\s+html|!--|\?xml|(html|head|body|meta|script|title|form|div)[\s>])/i;
const LFS_POINTER = /^version https:\/\/git-lfs\./;
const POINTER_INSTEAD =
  "the host sent a Git LFS pointer in its place. Use the address of the file's own content, or " +
  "put the site on its host without Git LFS";
const WHAT_OPENS =
  " An address must name an archive, a file of logs or weights, or a folder that tensorloupe publish wrote.";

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

/** Why a successful answer is not the file that was asked for, if its first bytes tell. */
async function substituteIn(file: Blob | RangedFile): Promise<string | undefined> {
  const head = await (file instanceof Blob ? openBlob(file) : file).read(0, 1024);
  const text = new TextDecoder().decode(head);
  if (WEB_PAGE.test(text)) return WEB_PAGE_INSTEAD;
  return LFS_POINTER.test(text) ? POINTER_INSTEAD : undefined;
}

/** `kind` is what its name says that it holds. `advice` is added to a failure. */
async function folderOfFile(
  url: URL,
  connection: Connection,
  kind: UnitKind | undefined,
  advice = "",
): Promise<BrowserFolder> {
  const change = kind === "run" || kind === "dump" ? "appended" : "replaced";
  const file = await connection.open(url.href, change).catch((error) => {
    throw fetchFailure(url, error, advice);
  });
  const substitute = await substituteIn(file);
  if (substitute) throw fetchFailure(url, substitute, advice);
  const found = {
    // The same key each time, so that a second try keeps what the first learnt of an archive.
    locator: registerFile(url.href, () => file),
    size: file.size,
    modified: file.stamp === undefined ? Date.now() : numberOf(url.href + file.stamp),
  };
  const path = lastName(url.pathname);
  // A run is named after its folder, as on a disk.
  const name = kind === "run" ? lastName(url.pathname.replace(/\/[^/]*$/, "")) : path;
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
      const change = HASHED_NAME.test(part.href) ? "redeployed" : "replaced";
      const file = await connection.open(new URL(part.href, list).href, change);
      if (file.size === part.size) return file instanceof Blob ? openBlob(file) : file;
      const [sent, listed] = [file.size, part.size].map(formatCount);
      const wrongSize = `the server's ${part.href} has ${sent} bytes, and should have ${listed}`;
      throw new Error((await substituteIn(file)) ?? wrongSize);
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

/** The last names with which an address stands for the folder that it lies in. */
const FOLDER_PAGES = [PUBLISHED_LIST, "index.html", ""];

/** `asFile` takes over if no list can be had. */
async function publishedFolder(
  url: URL,
  connection: Connection,
  asFile?: () => Promise<BrowserFolder>,
): Promise<BrowserFolder> {
  const isInFolder = FOLDER_PAGES.includes(lastName(url.pathname));
  const address = new URL(url);
  address.pathname = `${url.pathname.replace(isInFolder ? /\/[^/]*$/ : /$/, "")}/${PUBLISHED_LIST}`;
  const noList = (why: unknown) =>
    asFile?.() ?? Promise.reject(fetchFailure(address, why, WHAT_OPENS));
  let text: Blob;
  try {
    text = await connection.download(address.href);
  } catch (error) {
    const kind = error instanceof HttpFailure ? error.kind : undefined;
    if (kind === "missing") return noList(error);
    const failure = fetchFailure(address, error);
    // A host may refuse a path below a file with another status, or without its CORS header.
    if (!asFile || kind === "silent" || kind === "busy") throw failure;
    return asFile().catch(() => Promise.reject(failure));
  }
  const substitute = await substituteIn(text);
  // Many hosts answer with their front page for any path that they lack.
  if (substitute === WEB_PAGE_INSTEAD) return noList(substitute);
  if (substitute) throw fetchFailure(address, substitute);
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

/**
 * The name of an archive, or one by which the engine knows a unit, is a file's and costs no request
 * for a list. Any other is a published folder's, unless it has an ending and there is no list.
 */
async function folderOf(url: URL, connection: Connection, hooks: FetchHooks, signal: AbortSignal) {
  const name = lastName(url.pathname);
  if (FOLDER_PAGES.includes(name)) return publishedFolder(url, connection);
  const { units, archives } = await hooks.discoverByName(name);
  signal.throwIfAborted();
  if (archives.length > 0) return folderOfFile(url, connection, undefined);
  if (units[0]) return folderOfFile(url, connection, units[0].kind);
  async function asFile() {
    signal.throwIfAborted();
    return folderOfFile(url, connection, undefined, WHAT_OPENS);
  }
  return publishedFolder(url, connection, name.includes(".") ? asFile : undefined);
}

/** Fetches at once, so the user must have agreed to `url`. */
export function folderAt(url: URL, hooks: FetchHooks, signal: AbortSignal): Promise<BrowserFolder> {
  const connection = new Connection(hooks);
  async function refetch(loading: AbortSignal): Promise<BrowserFolder> {
    loading.throwIfAborted();
    loading.addEventListener("abort", () => connection.cancel());
    connection.forgetRefusal();
    return { ...(await folderOf(url, connection, hooks, loading)), refetch };
  }
  return refetch(signal);
}
