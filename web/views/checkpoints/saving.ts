// One save at a time. It goes on when its menu is closed or another view is opened.
import { signal } from "@preact/signals";
import type { OutputRequest, Problem } from "#api";
import { arrayFile, extractCheckpoint, zipped } from "../../engine/checkpoint-files.ts";
import { problemOf } from "../../engine/problem.ts";
import type { Unit } from "../../engine/unit.ts";
import { download } from "../../widgets/download.ts";

type Saving = {
  isCheckpoint: boolean;
  bytes: number;
  totalBytes: number;
  cancel: () => void;
  /** A failure stays until the next save. */
  problem?: Problem;
};

export const saving = signal<Saving | null>(null);

function piecesOf(unit: Unit, request: OutputRequest, name: string) {
  const { format, cut } = request;
  if (format !== null) return arrayFile(unit, { ...request, format });
  const files = extractCheckpoint(unit, cut);
  return zipped(files.map(({ suffix, pieces }) => ({ name: name + suffix, pieces })));
}

/** Nothing is downloaded unless the whole file could be made. */
export async function save(unit: Unit, request: OutputRequest, name: string, totalBytes: number) {
  const controller = new AbortController();
  const isCheckpoint = request.format === null;
  let status: Saving = { isCheckpoint, bytes: 0, totalBytes, cancel: () => controller.abort() };
  // A browser may keep blobs on disk, where it must keep arrays in memory.
  const parts: Blob[] = [];
  saving.value = status;
  try {
    for await (const piece of piecesOf(unit, request, name)) {
      controller.signal.throwIfAborted();
      parts.push(new Blob([piece]));
      status = { ...status, bytes: status.bytes + piece.length };
      saving.value = status;
    }
    const file = new Blob(parts);
    // A browser that has no room left for a blob says so only when it is read.
    await file
      .slice(-1)
      .arrayBuffer()
      .catch(() => {
        throw new Error("The browser has no room for a file this large. Use the command line.");
      });
    download(file, `${name}.${request.format ?? "zip"}`);
    saving.value = null;
  } catch (error) {
    saving.value = controller.signal.aborted ? null : { ...status, problem: problemOf(error) };
  }
}
