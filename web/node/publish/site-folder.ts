// The folder that `publish` writes to. It changes only files that an earlier run wrote there.
import { createHash } from "node:crypto";
import { createReadStream, rmSync } from "node:fs";
import { lstat, readdir, readFile, realpath, rm, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { messageOf } from "../../engine/problem.ts";
import { isPlainPath, PUBLISHED_LIST, parsePublishedList } from "../../engine/shared-formats.ts";
import { UsageError } from "../command.ts";
import { writeFilesAndFolders } from "../new-files.ts";

export const DATA_FOLDER = "files";

/** What a repository that is meant for a site may already hold. */
const HARMLESS = /^(\..*|CNAME|(README|LICEN[CS]E)(\.\w+)?)$/i;

export const sha256 = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex");

const lstatOrNull = (path: string) => lstat(path).catch(() => null);

async function hashOfFile(path: string): Promise<string | null> {
  if (!(await lstatOrNull(path))?.isFile()) return null;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Also of a path that does not exist yet. */
async function realPlace(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPlace(dirname(path)), basename(path)),
  );
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** Throws if `out` and the input overlap, be it through a link to one of the input's `paths`. */
export async function refuseOverlap(out: string, input: string, paths: string[]): Promise<void> {
  const isFolder = (await stat(input).catch(() => null))?.isDirectory();
  const places = new Set(isFolder ? ["."] : []);
  for (const path of isFolder ? paths : [])
    for (let at = path; !places.has(at); at = dirname(at)) places.add(at);
  const site = await realPlace(out);
  for (const place of isFolder ? [...places].map((path) => join(input, path)) : [input]) {
    const real = await realPlace(place);
    if (isWithin(real, site))
      throw new UsageError(`--out ${out} lies in the input, which is never written to.`);
    if (isWithin(site, real)) throw new UsageError(`--out ${out} holds the input, ${place}.`);
  }
}

export class SiteFolder {
  /** By path, the hash of each file that this run wrote. */
  readonly written: Record<string, string> = {};
  readonly #root: string;
  readonly #earlier: Map<string, string>;
  /** Data that no list names yet. */
  readonly #added: string[] = [];

  /** `site` has the hash of each file that is known beforehand. Throws if a stranger's is there. */
  static async claim(out: string, site: Map<string, string>): Promise<SiteFolder> {
    const refuse = (why: string) => new UsageError(`--out ${out} ${why}. Choose an empty folder.`);
    const root = await realPlace(out);
    if ((await lstatOrNull(root))?.isDirectory() === false) throw refuse("is not a folder");
    const names = await readdir(root).catch((): string[] => []);
    const earlier = new Map<string, string>();
    if (names.includes(PUBLISHED_LIST)) {
      try {
        const text = await readFile(join(root, PUBLISHED_LIST), "utf8");
        const { written } = parsePublishedList(text, PUBLISHED_LIST);
        for (const entry of Object.entries(written))
          if (isPlainPath(entry[0])) earlier.set(...entry);
      } catch (error) {
        throw refuse(`is not a site that can be replaced (${messageOf(error).replace(/\.$/, "")})`);
      }
    } else {
      const ours = new Set([DATA_FOLDER, ...[...site.keys()].map((path) => path.split("/")[0])]);
      // A run that was killed has left no list, but it began with this file.
      const wasBegun = (await lstatOrNull(join(root, DATA_FOLDER, ".gitattributes"))) !== null;
      const other = names.find((name) => !HARMLESS.test(name) && !(wasBegun && ours.has(name)));
      if (other) throw refuse(`holds ${other}, which publish did not write`);
    }
    for (const folder of new Set([...site.keys(), ...earlier.keys()].flatMap(foldersOf))) {
      if ((await lstatOrNull(join(root, folder)))?.isDirectory() === false)
        throw refuse(`holds ${folder}, which is a link or a file and not a folder`);
    }
    for (const [path, hash] of site) {
      if (!(await lstatOrNull(join(root, path)))) continue;
      const present = await hashOfFile(join(root, path));
      if (present !== hash && present !== earlier.get(path))
        throw refuse(`holds ${path}, which publish did not write or which was changed since`);
    }
    return new SiteFolder(root, earlier);
  }

  private constructor(root: string, earlier: Map<string, string>) {
    this.#root = root;
    this.#earlier = earlier;
  }

  /** For a file that was claimed. */
  async write(path: string, content: string | Uint8Array): Promise<void> {
    await this.#put(path, content);
    this.written[path] = sha256(content);
  }

  /** Returns its path. That is made of its hash, so that no cache can mix old data with new. */
  async writeData(content: Uint8Array): Promise<string> {
    const hash = sha256(content);
    const path = `${DATA_FOLDER}/${hash.slice(0, 20)}.bin`;
    const present = await hashOfFile(join(this.#root, path));
    if (present !== hash) await this.#put(path, content);
    if (present === null) this.#added.push(path);
    this.written[path] = hash;
    return path;
  }

  /** Switches the site over to the new list, and removes what only the old one needed. */
  async finish(list: string): Promise<void> {
    await this.#put(PUBLISHED_LIST, list);
    this.#added.length = 0;
    for (const [path, hash] of this.#earlier) {
      const file = join(this.#root, path);
      if (!Object.hasOwn(this.written, path) && (await hashOfFile(file)) === hash) await rm(file);
    }
  }

  /** Leaves an earlier site as it was, as far as it can. Synchronous, for `onInterruption`. */
  abandon(): void {
    try {
      for (const path of this.#added) rmSync(join(this.#root, path), { force: true });
    } catch {
      // What is left is named by no list, and so does no harm.
    }
  }

  /** A file appears whole or not at all, and never through a link. */
  async #put(path: string, content: string | Uint8Array): Promise<void> {
    const target = resolve(this.#root, path);
    const stats = await lstat(target, { bigint: true }).catch(() => null);
    const replaced = stats ? [{ path: target, stats }] : [];
    await writeFilesAndFolders([{ path: target, pieces: [content] }], replaced);
  }
}

function foldersOf(path: string): string[] {
  return path.includes("/") ? [...foldersOf(dirname(path)), dirname(path)] : [];
}
