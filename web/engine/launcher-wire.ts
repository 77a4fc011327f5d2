// What the launcher and the page that it serves say to each other. Both come from one build.
import type { Problem, UnitPlan } from "#api";
import type { UnitName, UnitState } from "./catalog.ts";
import type { Progress } from "./pool.ts";
import { fromWire, toWire } from "./wire.ts";

/** The `name` of the meta tag that marks a launched page. Its `content` is `Launch` as JSON. */
export const LAUNCH_TAG = "tensorloupe-launcher";

/** A setting is absent unless its flag was given. */
export type Launch = {
  purge?: boolean | undefined;
  reload_interval?: number | undefined;
  window_title?: string | undefined;
  samples_per_plugin?: string | undefined;
};

/** No form can send this type, so another origin would need a CORS preflight. */
export const FRAMES_TYPE = "application/x-tensorloupe-frames";
/** A header that is distinct for every request. */
export const REQUEST_ID = "x-tensorloupe-request";
export const MOST_REQUEST_BYTES = 64 << 20;
export const MOST_CALLS_IN_A_REQUEST = 2048;

/** The WWW-Authenticate header of a refusal that the token would lift, whatever its status. */
export const TOKEN_CHALLENGE = 'Bearer realm="tensorloupe"';

/** The token in what a user pasted, which may be the whole line that the launcher printed. */
export function tokenIn(pasted: string): string {
  const query = /https?:\/\/\S*?\?(token=[^\s#]*)/.exec(pasted)?.[1];
  return new URLSearchParams(query).get("token") ?? pasted.trim();
}

/** The code of the notice about a folder that the launcher waits for. That is no fault. */
export const NOT_YET = "not_yet";

export type NewsRequest = {
  /** Those of the last news that the page has. */
  session: string;
  revision: number;
  /** Scan the folder again if the last scan ended longer ago than this. */
  max_age_s: number;
  /** How long to wait for a scan to end before answering with what there is. */
  wait_ms: number;
};

export type UnitNews = Omit<UnitState, "unit"> & {
  /** What calls name it by. A unit that is read afresh gets another. */
  handle: number;
  plan: UnitPlan;
};

export type Contents = {
  name: string;
  /** Read or yet to be read. */
  units: UnitName[];
  /** The files that the page may have. */
  paths: string[];
};

export type News = {
  /** Distinct for every start of a launcher. */
  session: string;
  revision: number;
  /** Null if unchanged. */
  contents: Contents | null;
  changed: UnitNews[];
  /** Those that belong to no unit. */
  problems: Problem[];
  /** Null unless a scan is under way. */
  progress: Progress | null;
};

export type Call = { handle: number; name: string; args: unknown };
/** Outcomes arrive as they are ready. `call` is a position in the request. */
export type Outcome = { call: number } & ({ reply: unknown } | { problem: Problem });

const HEADER_BYTES = 8;

/** | bytes of JSON: 4 | bytes of attachment: 4 | JSON | attachment | */
export function toFrame(value: unknown): Uint8Array<ArrayBuffer> {
  const { json, attachment } = toWire(value);
  const text = new TextEncoder().encode(json);
  const frame = new Uint8Array(HEADER_BYTES + text.length + attachment.length);
  const header = new DataView(frame.buffer);
  header.setUint32(0, text.length, true);
  header.setUint32(4, attachment.length, true);
  frame.set(text, HEADER_BYTES);
  frame.set(attachment, HEADER_BYTES + text.length);
  return frame;
}

/** Takes pieces that are cut anywhere, and throws if they end inside a frame. */
export async function* fromFrames(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<unknown> {
  const held: Uint8Array[] = [];
  let heldBytes = 0;
  function take(size: number): Uint8Array {
    const bytes = new Uint8Array(size);
    let used = 0;
    for (let at = 0; at < size; ) {
      const piece = held[used] as Uint8Array;
      const part = piece.subarray(0, size - at);
      bytes.set(part, at);
      at += part.length;
      if (part.length === piece.length) used++;
      else held[used] = piece.subarray(part.length);
    }
    held.splice(0, used);
    heldBytes -= size;
    return bytes;
  }

  let sizes: [number, number] | undefined;
  for await (const piece of pieces) {
    held.push(piece);
    heldBytes += piece.length;
    while (heldBytes >= (sizes ? sizes[0] + sizes[1] : HEADER_BYTES)) {
      if (sizes) {
        const json = new TextDecoder().decode(take(sizes[0]));
        yield fromWire({ json, attachment: take(sizes[1]) });
        sizes = undefined;
      } else {
        const header = new DataView(take(HEADER_BYTES).buffer);
        sizes = [header.getUint32(0, true), header.getUint32(4, true)];
      }
    }
  }
  if (sizes || heldBytes > 0) throw new Error("the message was cut short");
}
