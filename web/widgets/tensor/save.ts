import type { FilePiece, TensorFormat } from "#api";
import type { Unit } from "../../engine/unit.ts";
import { download } from "../download.ts";
import type { SliceRequest } from "./address.ts";

/** Downloads a slice. The pieces become blobs as they come, so the page never holds them all. */
export async function saveSlice(
  unit: Unit,
  address: SliceRequest,
  format: TensorFormat,
  name: string,
) {
  const blobs: Blob[] = [];
  for (let from: number | null = 0; from !== null; ) {
    const piece: FilePiece = await unit.ask("tensor.save", { of: address, format, from });
    blobs.push(new Blob([piece.bytes]));
    from = piece.next;
  }
  download(new Blob(blobs), `${name}.${format}`);
}
