// The few ways in which the launcher reads a request and answers it.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import { formatBytes } from "../../engine/format.ts";
import { FRAMES_TYPE, fromFrames } from "../../engine/launcher-wire.ts";

export type Exchange = { request: IncomingMessage; response: ServerResponse };

/** Thrown by a route, and sent as plain text. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const takesGzip = ({ request }: Exchange): boolean =>
  /(^|,)\s*gzip\s*(,|$|;(?!\s*q=0(\.0*)?\s*(,|$)))/i.test(request.headers["accept-encoding"] ?? "");

export function send(
  { response }: Exchange,
  status: number,
  headers: OutgoingHttpHeaders,
  body: string | Uint8Array = "",
): void {
  response.writeHead(status, { ...headers, "Content-Length": Buffer.byteLength(body) }).end(body);
}

export const sendJson = (exchange: Exchange, value: unknown): void =>
  send(exchange, 200, { "Content-Type": "application/json" }, JSON.stringify(value));

/** Each piece leaves at once, compressed if the client takes that. */
export async function sendPieces(
  exchange: Exchange,
  type: string,
  pieces: AsyncIterable<Uint8Array> | Uint8Array[],
): Promise<void> {
  const { response } = exchange;
  response.setHeader("Content-Type", type);
  if (!takesGzip(exchange)) return pipeline(pieces, response);
  response.setHeader("Content-Encoding", "gzip");
  return pipeline(pieces, createGzip({ level: 1, flush: constants.Z_SYNC_FLUSH }), response);
}

/** The values in a request's body, which is refused as soon as it is known to be too large. */
export async function receive(
  { request }: Exchange,
  most: { bytes: number; values: number },
): Promise<unknown[]> {
  if (request.headers["content-type"] !== FRAMES_TYPE) {
    throw new Refusal(415, "Only the launcher's own page can ask this.");
  }
  const tooLarge = new Refusal(413, `This request may hold ${formatBytes(most.bytes)} at most.`);
  if (Number(request.headers["content-length"]) > most.bytes) throw tooLarge;
  async function* bounded() {
    let bytes = 0;
    for await (const piece of request.iterator({ destroyOnReturn: false })) {
      bytes += piece.length;
      if (bytes > most.bytes) throw tooLarge;
      yield piece as Uint8Array;
    }
  }
  const values: unknown[] = [];
  try {
    for await (const value of fromFrames(bounded())) {
      if (values.push(value) > most.values) throw new Refusal(413, "This request asks too much.");
    }
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(400, "This request cannot be decoded.");
  }
  return values;
}
