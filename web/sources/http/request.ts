// One HTTP request, and why it failed. This runs in the fetching worker.

/**
 * "redirect" needs the user's consent. "passing" and "busy" are worth a few more tries, and
 * "silent", which has cost a long wait already, is worth one.
 */
export type FailureKind = "redirect" | "passing" | "busy" | "silent" | "missing" | "final";

export class HttpFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export type Target = {
  url: string;
  followsRedirects: boolean;
  signal: AbortSignal;
  /** Hears why the request is held up, and "" once it no longer is. */
  onWait(reason: string): void;
};

export type Answer = {
  status: number;
  /** Another origin shows only some of them. */
  headers: Headers;
  body(): AsyncGenerator<Uint8Array<ArrayBuffer>>;
  discard(): void;
};

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])(:|$)/;
/** A silent host is mentioned after the first of these, and given up on after the second. */
const PATIENCE_MS = 3000;
const SILENCE_S = 30;
const RETRY_WAITS_MS = [200, 800, 2000];
const MOST_RETRIES: Partial<Record<FailureKind, number>> = { passing: 3, busy: 3, silent: 1 };
/** A host that asks for a longer pause than this is given up on, for now. */
const LONGEST_PAUSE_S = 120;

const cancelled = () => new HttpFailure("final", "loading was cancelled");

/** By host, the time before which it has asked for no more requests. */
const pausedUntil = new Map<string, number>();

/** By host, when it last sent anything. A request that only waits its turn does not mean a hang. */
const lastHeard = new Map<string, number>();

/** Tells `onWait` while the host is silent. Returns a timer, for `clearInterval()`. */
function watchSilence(host: string, { onWait }: Target) {
  const began = Date.now();
  return setInterval(() => {
    const heard = lastHeard.get(host) ?? 0;
    if (Date.now() - Math.max(began, heard) >= PATIENCE_MS)
      onWait(`${host} is not answering. Still waiting…`);
    else if (heard > began) onWait("");
  }, PATIENCE_MS / 6);
}

/** Retry-After holds seconds or a date. Another origin's is seen only if that exposes it. */
function pauseAskedMs(headers: Headers): number | undefined {
  const text = headers.get("Retry-After")?.trim() ?? "";
  // The host's own clock counts, since this one may be wrong.
  const now = Date.parse(headers.get("Date") ?? "") || Date.now();
  const waitMs = /^\d+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - now;
  return waitMs >= 0 ? waitMs : undefined;
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) return reject(cancelled());
    const stop = () => reject(cancelled());
    signal.addEventListener("abort", stop);
    setTimeout(() => resolve(signal.removeEventListener("abort", stop)), ms);
  });
}

async function sitOutPause(host: string, { signal, onWait }: Target): Promise<void> {
  const leftMs = () => (pausedUntil.get(host) ?? 0) - Date.now();
  if (leftMs() <= 0) return;
  while (leftMs() > 0) {
    const seconds = Math.ceil(leftMs() / 1000);
    if (seconds > LONGEST_PAUSE_S) {
      const minutes = Math.ceil(seconds / 60);
      throw new HttpFailure("final", `${host} is busy, and asks to be tried in ${minutes} minutes`);
    }
    onWait(`${host} is busy. Trying again in ${seconds} s, as it asks…`);
    await sleep(Math.min(leftMs(), 1000), signal);
  }
  onWait("");
}

function refusal({ status, headers }: Response, host: string): HttpFailure {
  const answered = `${host} answered ${status}`;
  const pauseMs =
    [403, 408, 429].includes(status) || status >= 500 ? pauseAskedMs(headers) : undefined;
  if (pauseMs !== undefined) {
    pausedUntil.set(host, Math.max(pausedUntil.get(host) ?? 0, Date.now() + pauseMs));
    return new HttpFailure("busy", `${answered}: it is busy`);
  }
  if (status === 404 || status === 410) return new HttpFailure("missing", `${answered}, not found`);
  if (status === 401 || status === 403)
    return new HttpFailure("missing", `${answered}: it is private, or the link has expired`);
  if (status === 429) return new HttpFailure("busy", `${answered}: it is busy`);
  const isPassing = status >= 500 || status === 408;
  return new HttpFailure(isPassing ? "passing" : "final", answered);
}

/** Hosts whose answers this page has been allowed to read. */
const readableHosts = new Set([location.host]);

/**
 * A browser gives one error for a dead host and for a refusal under CORS. A request without CORS
 * would tell them apart, but it follows every redirect, past the user's consent.
 */
function noAnswer(url: string, followsRedirects: boolean): HttpFailure {
  const { host, protocol } = new URL(url);
  if (!navigator.onLine && !LOOPBACK.test(host))
    return new HttpFailure("passing", "this computer is offline");
  if (readableHosts.has(host) && !followsRedirects)
    return new HttpFailure("passing", `the connection to ${host} failed or was dropped`);
  if (protocol === "http:" && location.protocol === "https:" && !LOOPBACK.test(host))
    return new HttpFailure("final", "a page on https may not read an address on http");
  const signIn = followsRedirects ? "may be redirecting to a sign-in page, " : "";
  return new HttpFailure(
    "passing",
    `${host} ${signIn}does not allow this page to read it (CORS), or cannot be reached. It must ` +
      `send the header Access-Control-Allow-Origin: ${location.origin}`,
  );
}

/** No redirect leaves this page's origin unless `followsRedirects`. */
async function send({ url, followsRedirects }: Target, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (followsRedirects || response.type !== "opaqueredirect") return response;
  const redirect = new HttpFailure("redirect", `${new URL(url).host} redirects to another address`);
  if (new URL(url).origin !== location.origin) throw redirect;
  return fetch(url, { ...init, redirect: "follow", mode: "same-origin" }).catch(() => {
    throw redirect;
  });
}

/** `range` is as in the header, such as "0-99". */
export async function request(target: Target, range?: string): Promise<Answer> {
  const { host } = new URL(target.url);
  await sitOutPause(host, target);
  const own = new AbortController();
  // Safari has AbortSignal.any() only from 17.4.
  target.signal.addEventListener("abort", () => own.abort(), { signal: own.signal });
  if (target.signal.aborted) own.abort();
  const silent = new HttpFailure("silent", `${host} sent nothing for ${SILENCE_S} s`);
  async function patiently<T>(work: Promise<T>, explain: () => HttpFailure): Promise<T> {
    const timer = setTimeout(() => own.abort(), SILENCE_S * 1000);
    const watch = watchSilence(host, target);
    try {
      const result = await work;
      lastHeard.set(host, Date.now());
      target.onWait("");
      return result;
    } catch (error) {
      if (target.signal.aborted) throw cancelled();
      if (own.signal.aborted) throw silent;
      throw error instanceof HttpFailure ? error : explain();
    } finally {
      clearTimeout(timer);
      clearInterval(watch);
    }
  }
  const init: RequestInit = {
    headers: range ? { Range: `bytes=${range}` } : {},
    cache: "no-store",
    referrerPolicy: "no-referrer",
    redirect: target.followsRedirects ? "follow" : "manual",
    signal: own.signal,
  };
  const response = await patiently(send(target, init), () =>
    noAnswer(target.url, target.followsRedirects),
  );
  readableHosts.add(host);
  if (!response.ok && response.status !== 416) {
    own.abort();
    throw refusal(response, host);
  }
  const dropped = () => new HttpFailure("passing", `the connection to ${host} was dropped`);
  return {
    status: response.status,
    headers: response.headers,
    discard: () => own.abort(),
    async *body() {
      const reader = response.body?.getReader();
      try {
        while (reader) {
          const { done, value } = await patiently(reader.read(), dropped);
          if (done) return;
          yield value;
        }
      } finally {
        own.abort();
      }
    },
  };
}

/** Tries a few times. The count starts afresh whenever `progress()` has grown. */
export async function withRetries<T>(attempt: () => Promise<T>, progress = () => 0): Promise<T> {
  for (let failures = 0; ; failures++) {
    const before = progress();
    try {
      return await attempt();
    } catch (error) {
      if (progress() > before) failures = 0;
      if (!(error instanceof HttpFailure) || failures >= (MOST_RETRIES[error.kind] ?? 0))
        throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_WAITS_MS[failures]));
    }
  }
}
