// The page's side of the fetching worker.
import type { Discovery } from "#api";
import { makeProblem, messageOf, ProblemError, problemOf } from "../../engine/problem.ts";
import { Rpc } from "../../engine/rpc.ts";
import { untilStarted } from "../app-parts.ts";
import type { RangedFile } from "../folder.ts";
import { noteWait } from "../waits.ts";
import { type FailureKind, HttpFailure } from "./request.ts";
import type { KnownFile, Ranges } from "./transfer.ts";
import type { Fetcher, Task } from "./worker.ts";
import FetchingWorker from "./worker.ts?worker";

/** What fetching needs from the page. */
export type FetchHooks = {
  /** Whether the user lets this address send its requests on to others. */
  allowsRedirects(): Promise<boolean>;
  /** As `Pool.discoverByName()`. */
  discoverByName(name: string): Promise<Discovery>;
  /** The bytes so far of the files that must be downloaded whole; 0 when there are none. */
  onDownload(bytes: number): void;
};

/**
 * What a new size, ETag or time of change means while a file is read:
 * - "replaced": it is another file;
 * - "appended": it may be the same log with more records;
 * - "redeployed": nothing, unless the size differs, since its name is a hash of its content.
 */
export type Change = "replaced" | "appended" | "redeployed";

/** Enough for a log's first record, which says when it was begun. */
const LOG_START_BYTES = 256;

let fetcher: Fetcher | undefined;
let nextId = 0;

function startFetcher(): Fetcher {
  const worker = new FetchingWorker();
  const rpc = new Rpc<Fetcher>((message) => worker.postMessage(message));
  worker.onmessage = ({ data }) => rpc.receive(data);
  untilStarted(worker).catch((error) => {
    fetcher = undefined;
    rpc.reject(new ProblemError(makeProblem("final", "", messageOf(error).replace(/\.$/, ""))));
  });
  return rpc.remote;
}

/** The requests for one address that the user opened. */
export class Connection {
  readonly #hooks: FetchHooks;
  /** By task, the bytes that it has downloaded. */
  readonly #running = new Map<number, number>();
  #redirectConsent: Promise<boolean> | undefined;
  #followsRedirects = false;

  constructor(hooks: FetchHooks) {
    this.#hooks = hooks;
  }

  /** Ends what is under way. Later requests, such as for an image, are made as usual. */
  cancel(): void {
    for (const id of this.#running.keys()) void fetcher?.cancel(id).catch(() => {});
  }

  /** Lets the user be asked again about redirects that they refused. */
  forgetRefusal(): void {
    if (!this.#followsRedirects) this.#redirectConsent = undefined;
  }

  download(url: string): Promise<Blob> {
    return this.#perform(url, { kind: "download" });
  }

  /** A file that came whole is a Blob. */
  async open(url: string, change: Change): Promise<(Blob | RangedFile) & { stamp?: string }> {
    const found = await this.#perform<Blob | Ranges>(url, { kind: "probe" });
    if (found instanceof Blob) return found;
    const { head, ...probed } = found;
    const file: KnownFile = {
      size: probed.size,
      stamp: change === "redeployed" ? null : probed.stamp,
      logStart: change === "appended" ? head.slice(0, LOG_START_BYTES) : null,
    };
    const read = async (offset: number, wanted: number) => {
      const size = Math.max(Math.min(wanted, file.size - offset), 0);
      const known = head.slice(offset, offset + size);
      if (known.length === size) return known;
      const rest = { offset: offset + known.length, size: size - known.length };
      const fetched = await this.#perform<typeof head>(url, { kind: "read", file, ...rest });
      return known.length === 0 ? fetched : joined([known, fetched]);
    };
    return { ...probed, read };
  }

  async #perform<Result>(url: string, task: Task): Promise<Result> {
    try {
      return await this.#send(url, task);
    } catch (error) {
      if (!(error instanceof HttpFailure) || error.kind !== "redirect") throw error;
      this.#redirectConsent ??= this.#hooks.allowsRedirects();
      this.#followsRedirects = await this.#redirectConsent;
      if (this.#followsRedirects) return this.#send(url, task);
      throw new HttpFailure("final", `${error.message}, which was not followed`);
    }
  }

  async #send<Result>(url: string, task: Task): Promise<Result> {
    const id = nextId++;
    const noteBytes = (bytes: number | null) => {
      noteWait(id, "");
      if (bytes === null) this.#running.delete(id);
      else this.#running.set(id, bytes);
      this.#hooks.onDownload([...this.#running.values()].reduce((sum, n) => sum + n, 0));
    };
    this.#running.set(id, 0);
    fetcher ??= startFetcher();
    try {
      const address = { url, followsRedirects: this.#followsRedirects };
      const onWait = (reason: string) => noteWait(id, reason);
      return (await fetcher.perform(id, task, address, noteBytes, onWait)) as Result;
    } catch (error) {
      const { code, message } = problemOf(error);
      throw new HttpFailure(code as FailureKind, message);
    } finally {
      noteBytes(null);
    }
  }
}

export function joined(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
