import type { OpenFile } from "./backend.ts";

const SAMPLE_BYTES = 256;
const MOST_SAMPLES = 8;

/**
 * Remembers a few stretches of a file as it is read: the first, the last and some between. That
 * tells a file that grew from another that took its name, without reading it all again. Records
 * end in their checksums, so a stretch vouches for more than its own bytes.
 */
export class Witness {
  #samples: { offset: number; bytes: Uint8Array }[] = [];

  note(offset: number, block: Uint8Array): void {
    if (block.length === 0) return;
    if (this.#samples.length === 0)
      this.#samples.push({ offset, bytes: block.slice(0, SAMPLE_BYTES) });
    if (this.#samples.length === MOST_SAMPLES)
      this.#samples = this.#samples.filter((_, i) => i % 2 === 0);
    const bytes = block.slice(-SAMPLE_BYTES);
    this.#samples.push({ offset: offset + block.length - bytes.length, bytes });
  }

  async recognises(file: OpenFile): Promise<boolean> {
    for (const { offset, bytes } of this.#samples) {
      const now = await file.read(offset, bytes.length);
      if (!bytes.every((byte, i) => now[i] === byte)) return false;
    }
    return true;
  }
}
