// One HTTP request, and why it failed. This runs in the fetching worker.

/** "redirect" needs the user's consent. "passing" is worth another try. */
export type FailureKind = "redirect" | "passing" | "missing" | "final";

export class HttpFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export type Target = { url: string; followsRedirects: boolean; signal: AbortSignal };

export type Answer = {
  status: number;
  /** Another origin shows only some of them. */
  headers: Headers;
  body(): AsyncGenerator<Uint8Array<ArrayBuffer>>;
  discard(): void;
};

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])(:|$)/;
const SILENCE_S = 30;
const RETRY_WAITS_MS = [200, 800, 2000];

const cancelled = () => new HttpFailure("final", "loading was cancelled");

function refusal({ status }: Response, host: string): HttpFailure {
  const answered = `${host} answered ${status}`;
  if (status === 404 || status === 410) return new HttpFailure("missing", `${answered}, not found`);
  if (status === 401 || status === 403)
    return new HttpFailure("missing", `${answered}: it is private, or the link has expired`);
  const isPassing = status >= 500 || status === 408 || status === 429;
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
  return new HttpFailure(
    "passing",
    `${host} does not allow this page to read it (CORS), or cannot be reached. It must send ` +
      `the header Access-Control-Allow-Origin: ${location.origin}`,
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
  const own = new AbortController();
  const silent = new HttpFailure("passing", `${host} sent nothing for ${SILENCE_S} s`);
  async function patiently<T>(work: Promise<T>, explain: () => HttpFailure): Promise<T> {
    const timer = setTimeout(() => own.abort(), SILENCE_S * 1000);
    try {
      return await work;
    } catch (error) {
      if (target.signal.aborted) throw cancelled();
      if (own.signal.aborted) throw silent;
      throw error instanceof HttpFailure ? error : explain();
    } finally {
      clearTimeout(timer);
    }
  }
  const init: RequestInit = {
    headers: range ? { Range: `bytes=${range}` } : {},
    cache: "no-store",
    referrerPolicy: "no-referrer",
    redirect: target.followsRedirects ? "follow" : "manual",
    signal: AbortSignal.any([target.signal, own.signal]),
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
      const waitMs = RETRY_WAITS_MS[failures];
      if (!(error instanceof HttpFailure) || error.kind !== "passing" || !waitMs) throw error;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
  }
}
