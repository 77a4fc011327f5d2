// The package's entry in a browser, for a page or a worker. docs/library.md describes it.
import { Host } from "../engine/host.ts";
import { type Folder, Pool } from "../engine/pool.ts";
import { messageOf, unreadable } from "../engine/problem.ts";
import { openLogs } from "../library/logs.ts";
import type { CheckpointDescription, Logs, OpenOptions } from "../library/public/index.ts";
import { TensorloupeError } from "../library/public/index.ts";
import { writeThrough } from "../library/write.ts";
import { openBlob } from "./browser-file.ts";

export * from "../library/public/index.ts";

/**
 * Files are placed by their `webkitRelativePath` or their name, and those of a Map by its keys. A
 * Blob without a name must be an archive. Only a handle can show new bytes to `reload()`.
 */
export type Files =
  | Blob
  | Iterable<File>
  | ArrayLike<File>
  | ReadonlyMap<string, Blob>
  | FileSystemDirectoryHandle
  | FileSystemFileHandle;

export interface WasmOptions {
  /** Where core.wasm is, or its bytes. By default it is fetched from beside this module. */
  wasm?: string | URL | BufferSource | WebAssembly.Module | undefined;
}

type Getters = Map<string, () => Blob | Promise<Blob>>;

const fetched = new Map<string, WebAssembly.Module>();

async function compile({ wasm }: WasmOptions): Promise<WebAssembly.Module> {
  const where = wasm ?? new URL(/* @vite-ignore */ "./core.wasm", import.meta.url);
  if (where instanceof ArrayBuffer || ArrayBuffer.isView(where))
    return WebAssembly.compile(where as BufferSource);
  if (typeof where !== "string" && !(where instanceof URL)) return where;
  try {
    const module = fetched.get(`${where}`) ?? (await download(where));
    fetched.set(`${where}`, module);
    return module;
  } catch (error) {
    const advice = "Serve the package's core.wasm, and give its address as the option 'wasm'.";
    throw new TensorloupeError(
      "no_engine",
      `${where} cannot be loaded (${messageOf(error)}). ${advice}`,
    );
  }
}

/** Not by streaming, which fails on a wrong MIME type. */
async function download(address: string | URL): Promise<WebAssembly.Module> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

async function walk(
  handle: FileSystemDirectoryHandle,
  prefix: string,
  into: Getters,
  folder: Folder<string>,
) {
  for await (const child of handle.values()) {
    const path = prefix + child.name;
    if (child.kind === "file") into.set(path, () => child.getFile());
    else
      await walk(child, `${path}/`, into, folder).catch((error) =>
        folder.problems.push(unreadable(path, error)),
      );
  }
}

function gettersOf(files: Exclude<Files, FileSystemDirectoryHandle>): Getters {
  if (files instanceof Blob)
    return new Map([[files instanceof File ? files.name : "blob", () => files]]);
  if ("kind" in files) return new Map([[files.name, () => files.getFile()]]);
  if ("get" in files) return new Map([...files].map(([path, blob]) => [path, () => blob]));
  const getters: Getters = new Map();
  for (const file of Array.from(files)) {
    const path = file.webkitRelativePath?.replace(/^[^/]*\//, "") || file.name;
    let unique = path;
    for (let copy = 2; getters.has(unique); copy++) unique = `${copy}/${path}`;
    getters.set(unique, () => file);
  }
  return getters;
}

/** Reads in the calling thread. Call it from a worker to keep a page responsive. */
export async function open(files: Files, options: OpenOptions & WasmOptions = {}): Promise<Logs> {
  if (typeof files !== "object")
    throw new TypeError("In a browser, open() takes files or a handle.");
  const isFolder = (given: Files): given is FileSystemDirectoryHandle =>
    "kind" in given && given.kind === "directory";
  const getters: Getters = isFolder(files) ? new Map() : gettersOf(files);
  const blobOf = async (path: string) =>
    getters.get(path)?.() ?? Promise.reject(new Error("it is not in the folder"));
  const compiled = await compile(options);
  const pool = new Pool<string>(1, () =>
    Host.start(compiled, async (path) => openBlob(await blobOf(path))),
  );

  async function list(): Promise<Folder<string>> {
    const present: Getters = isFolder(files) ? new Map() : getters;
    const folder: Folder<string> = {
      name: "name" in files ? files.name : "",
      paths: [],
      problems: [],
      async find(path) {
        const blob = await blobOf(path);
        return {
          locator: path,
          size: blob.size,
          modified: blob instanceof File ? blob.lastModified : 0,
        };
      },
    };
    if (isFolder(files)) await walk(files, "", present, folder);
    for (const [path, getter] of present) {
      getters.set(path, getter);
      folder.paths.push(path);
    }
    return folder;
  }
  const wasFolder = isFolder(files) || ("length" in files && Boolean(files[0]?.webkitRelativePath));
  return openLogs({ pool, list, isLoose: !wasFolder }, options);
}

/** Returns the files PREFIX.data-00000-of-00001 and PREFIX.index, to be saved side by side. */
export async function writeCheckpoint(
  prefix: string,
  description: CheckpointDescription,
  options: WasmOptions = {},
): Promise<File[]> {
  return writeThrough(await compile(options), description, async (bundle) => {
    const files: File[] = [];
    for (const { suffix, pieces } of bundle) {
      const parts: Blob[] = []; // The browser may keep these on disk.
      for await (const piece of pieces) parts.push(new Blob([piece]));
      files.push(new File(parts, prefix + suffix));
    }
    return files;
  });
}
