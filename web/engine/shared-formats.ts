// The two ways in which data is shared. Both are kept for ever: see docs/sharing.md.
import { makeProblem, ProblemError } from "./problem.ts";

const VERSION = 1;

export const PUBLISHED_LIST = "tensorloupe.json";

/** A file is its parts, one after another. */
export type ListedFile<Part> = { path: string; size: number; parts: Part[] };

type FileList<Part> = { format: string; version: number; name: string; files: ListedFile<Part>[] };

/** `href` is relative to the list. */
export type PublishedPart = { href: string; size: number };

/** `written` has the SHA-256 of each file of the site, by which a later run knows its own. */
export type PublishedList = FileList<PublishedPart> & { written: Record<string, string> };

/** A part is the position of an element that holds gzipped bytes in base64. */
export type SavedList = FileList<number> & { view: string };

export const PUBLISHED = { format: "tensorloupe-published", version: VERSION };
export const SAVED = { format: "tensorloupe-saved", version: VERSION };

export const DUMP_WARNING =
  "A dump contains your program's source code and file paths, and may contain training data. " +
  "Whoever gets it can read them.";

export const PROFILE_WARNING = "A profile may hold the paths and function names of your program.";

export const LOG_WARNING = "Logs hold the names of machines, and whatever was logged.";

const isSize = (value: unknown): value is number =>
  Number.isSafeInteger(value) && Number(value) >= 0;

/** A list can name nothing outside its own folder. */
export const isPlainPath = (path: unknown): path is string =>
  typeof path === "string" && path.split("/").every((name) => /^(?!\.+$)[\w.-]+$/.test(name));

function parseList<List extends FileList<unknown>>(
  text: string,
  source: string,
  format: string,
  hasSoundParts: (file: List["files"][number]) => boolean,
): List {
  const refuse = (code: string, why: string) => new ProblemError(makeProblem(code, source, why));
  const damaged = refuse("bad_list", "its list of files is damaged, or is not Tensorloupe's.");
  let list: List;
  try {
    list = JSON.parse(text);
  } catch {
    throw damaged;
  }
  if (list?.format !== format || !isSize(list.version) || list.version < 1) throw damaged;
  if (list.version > VERSION) {
    throw refuse(
      "newer_version",
      `was made by a newer Tensorloupe: its format has version ${list.version}, and this one ` +
        `reads up to version ${VERSION}. Use a newer Tensorloupe.`,
    );
  }
  const isSound = (file: List["files"][number]) =>
    typeof file?.path === "string" &&
    isSize(file.size) &&
    Array.isArray(file.parts) &&
    hasSoundParts(file);
  if (typeof list.name !== "string" || !Array.isArray(list.files) || !list.files.every(isSound))
    throw damaged;
  return list;
}

export function parsePublishedList(text: string, source: string): PublishedList {
  return parseList<PublishedList>(
    text,
    source,
    PUBLISHED.format,
    ({ parts, size }) =>
      parts.every((part) => isPlainPath(part?.href) && isSize(part.size)) &&
      parts.reduce((sum, part) => sum + part.size, 0) === size,
  );
}

export function parseSavedList(text: string, source: string): SavedList {
  return parseList<SavedList>(text, source, SAVED.format, ({ parts }) => parts.every(isSize));
}
