// Keeps one whole release of the site in a cache of its own, and answers from there. The build
// puts RELEASE in front of this file, which can import nothing.
export {};

/** `files` has the SHA-256 of each path. */
declare const RELEASE: { version: string; files: Record<string, string> };

type ExtendableEvent = Event & { waitUntil(work: Promise<unknown>): void };
type FetchEvent = ExtendableEvent & {
  request: Request;
  respondWith(answer: Promise<Response>): void;
};

declare const self: {
  registration: { scope: string; installing: unknown; waiting: unknown };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate", listener: (event: ExtendableEvent) => void): void;
  addEventListener(type: "fetch", listener: (event: FetchEvent) => void): void;
};

const PAGE = "index.html";
const { scope } = self.registration;

/** web/app/offline.ts spells these too. Several sites may share an origin. */
const CACHE_PREFIX = `tensorloupe ${scope} `;
const CACHE = CACHE_PREFIX + RELEASE.version;

/** Their names hold their hashes, so any release's copy will do. */
const isAsset = (path: string) => path.startsWith("assets/");

/** Rejects a file of another release, as a host serves in the middle of a deployment. */
async function download(path: string, hash: string): Promise<Response> {
  const kept = isAsset(path) && (await caches.match(scope + path));
  if (kept) return kept;
  // Some hosts add to every HTML page, so those are known by their version or their name.
  const integrity = path.endsWith(".html") ? "" : `sha256-${hash}`;
  const response = await fetch(scope + path, { cache: "no-cache", integrity });
  const body = await response.blob();
  if (!response.ok || (path === PAGE && !(await body.text()).includes(RELEASE.version)))
    throw new Error(`${path} is not of this release.`);
  // A new response, since one that was redirected cannot answer a navigation.
  return new Response(body, { headers: { "Content-Type": body.type } });
}

async function install(): Promise<void> {
  const downloads = Object.entries(RELEASE.files).map(
    async ([path, hash]) => [scope + path, await download(path, hash)] as const,
  );
  const files = await Promise.all(downloads);
  const cache = await caches.open(CACHE);
  await Promise.all(files.map(([address, response]) => cache.put(address, response)));
  await self.skipWaiting();
}

/** An open page holds a lock with the name of its release's cache, and may still need a view. */
async function dropUnusedReleases(): Promise<void> {
  const names = await caches.keys();
  const { held = [] } = await navigator.locks.query();
  if (self.registration.installing || self.registration.waiting) return;
  for (const name of names.slice(0, Math.max(names.indexOf(CACHE), 0))) {
    if (name.startsWith(CACHE_PREFIX) && !held.some((lock) => lock.name === name))
      await caches.delete(name);
  }
}

async function answer(request: Request, path: string): Promise<Response> {
  const options = isAsset(path) ? {} : { cacheName: CACHE };
  return (await caches.match(scope + path, options).catch(() => null)) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(scope)) return;
  const path = request.url.slice(scope.length).replace(/[?#].*/s, "") || PAGE;
  if (!isAsset(path) && !Object.hasOwn(RELEASE.files, path)) return;
  if (request.headers.has("Range")) return; // Data that `?url=` names, whatever else it is.
  event.respondWith(answer(request, path));
  if (path === PAGE) event.waitUntil(dropUnusedReleases());
});
