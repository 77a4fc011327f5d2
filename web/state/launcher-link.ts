// The page's end of the connection to a launcher, which may be slow and may break.
import {
  type Call,
  FRAMES_TYPE,
  fromFrames,
  MOST_CALLS_IN_A_REQUEST,
  MOST_REQUEST_BYTES,
  type News,
  type NewsRequest,
  type Outcome,
  REQUEST_ID,
  TOKEN_CHALLENGE,
  toFrame,
} from "../engine/launcher-wire.ts";
import { makeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import type { SharedFile } from "../engine/share-list.ts";
import type { FolderFiles } from "./folder-files.ts";

/** Browsers allow six connections to a host. News, files and the views' code need the others. */
const REQUESTS_AT_ONCE = 3;
/** Proxies often refuse more than a megabyte. A single call may be larger. */
const BATCH_BYTES = 512 << 10;
/** Every query for pages bears being asked again: see QueryFlags in wasm/rpc/query.h. */
const MOST_ATTEMPTS = 3;
/** A tunnel that has died often stays silent instead of closing. */
const PATIENCE_MS = 15_000;

const PAGE_ID = crypto.getRandomValues(new Uint32Array(3)).join("-");
let nextRequest = 0;

type Waiter = {
  frame: Uint8Array<ArrayBuffer>;
  attemptsLeft: number;
  resolve(reply: unknown): void;
  reject(error: Error): void;
};

/** The launcher, or a proxy before it, has answered that it will not do this. */
class Refused extends Error {}

/** The launcher has done nothing with the request, and would if the browser had its token. */
export class TokenNeeded extends Error {
  override message = "the launcher needs its token";
}

/** If the token is right, the launcher answers with its cookie. */
export async function presentToken(token: string): Promise<void> {
  await fetch(`./?${new URLSearchParams({ token })}`, { method: "HEAD" });
}

async function post(route: string, frames: Uint8Array<ArrayBuffer>[], signal?: AbortSignal) {
  const response = await fetch(`./engine/${route}`, {
    method: "POST",
    headers: { "Content-Type": FRAMES_TYPE, [REQUEST_ID]: `${PAGE_ID}-${nextRequest++}` },
    body: new Blob(frames),
    signal: signal ?? null,
  });
  if (response.ok) return response;
  if (response.headers.get("WWW-Authenticate") === TOKEN_CHALLENGE) throw new TokenNeeded();
  const message = `the server answered ${response.status}`;
  throw response.status < 500 ? new Refused(message) : new Error(message);
}

/** Safari cannot iterate over a stream. */
async function* piecesOf({ body }: Response): AsyncGenerator<Uint8Array> {
  const reader = body?.getReader();
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    yield next.value;
  }
}

export const launchedFiles: FolderFiles = {
  async list() {
    for await (const files of fromFrames(piecesOf(await post("files", []))))
      return files as SharedFile[];
    throw new Error("the launcher's answer was cut short");
  },
  read: async (path) => (await post("file", [toFrame(path)])).blob(),
};

/**
 * Sends the calls that are made together as one request. After a failure it holds them back until
 * news has come through again, so views wait instead of filling with errors.
 */
export class LauncherLink {
  readonly #onDoubt: () => void;
  readonly #requests = new Set<AbortController>();
  #waiting: Waiter[] = [];
  #isHeld = false;
  #isScheduled = false;

  /** `onDoubt` should ask for news, which shows whether the launcher is still there. */
  constructor(onDoubt: () => void) {
    this.#onDoubt = onDoubt;
  }

  async news(request: NewsRequest): Promise<News> {
    const silence = new AbortController();
    const giveUp = () => silence.abort(new Error("it does not answer"));
    const watch = () => setTimeout(giveUp, request.wait_ms + PATIENCE_MS);
    let timer = watch();
    async function* watched(response: Response) {
      for await (const piece of piecesOf(response)) {
        clearTimeout(timer);
        timer = watch();
        yield piece;
      }
    }
    try {
      let news: unknown;
      const response = await post("news", [toFrame(request)], silence.signal);
      for await (const value of fromFrames(watched(response))) news = value;
      if (!news) throw new Error("its answer was empty");
      this.#isHeld = false;
      this.#schedule();
      return news as News;
    } catch (error) {
      this.#isHeld = true;
      for (const other of this.#requests) other.abort();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  ask(call: Call): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const frame = toFrame(call);
      if (frame.length > MOST_REQUEST_BYTES) {
        const message = "This needs more data than can be sent to the launcher at once.";
        return reject(new ProblemError(makeProblem("too_large", "", message)));
      }
      this.#waiting.push({ frame, attemptsLeft: MOST_ATTEMPTS, resolve, reject });
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled || this.#waiting.length === 0) return;
    this.#isScheduled = true;
    // Unlike a timer, a message is not held back in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      this.#isScheduled = false;
      while (!this.#isHeld && this.#waiting.length > 0 && this.#requests.size < REQUESTS_AT_ONCE) {
        void this.#send(this.#takeBatch());
      }
    };
    port2.postMessage(null);
  }

  #takeBatch(): Waiter[] {
    let bytes = 0;
    const end = this.#waiting.findIndex(({ frame }, i) => {
      bytes += frame.length;
      return i === MOST_CALLS_IN_A_REQUEST || (i > 0 && bytes > BATCH_BYTES);
    });
    return this.#waiting.splice(0, end < 0 ? this.#waiting.length : end);
  }

  async #send(batch: Waiter[]): Promise<void> {
    const request = new AbortController();
    const unanswered = new Map(batch.entries());
    const timer = setInterval(this.#onDoubt, PATIENCE_MS);
    this.#requests.add(request);
    try {
      const frames = batch.map(({ frame }) => frame);
      for await (const value of fromFrames(piecesOf(await post("ask", frames, request.signal)))) {
        const outcome = value as Outcome;
        const waiter = unanswered.get(outcome.call);
        unanswered.delete(outcome.call);
        if ("problem" in outcome) waiter?.reject(new ProblemError(outcome.problem));
        else waiter?.resolve(outcome.reply);
      }
      if (unanswered.size > 0) throw new Error("its answer was cut short");
    } catch (error) {
      this.#retryLater([...unanswered.values()], error);
    } finally {
      clearInterval(timer);
      this.#requests.delete(request);
      this.#schedule();
    }
  }

  #retryLater(waiters: Waiter[], error: unknown): void {
    const message = `The launcher did not answer this (${messageOf(error)}). Try again.`;
    for (const waiter of waiters) {
      if (
        error instanceof TokenNeeded ||
        (!(error instanceof Refused) && --waiter.attemptsLeft > 0)
      ) {
        this.#waiting.push(waiter);
      } else {
        waiter.reject(new ProblemError(makeProblem("unanswered", "", message)));
      }
    }
    this.#isHeld = true;
    this.#onDoubt();
  }
}
