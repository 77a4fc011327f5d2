// Makes the site work without its server, and notices a new release.
import { signal } from "@preact/signals";
import { pageMark } from "../sources/page-marks.ts";
import { pageState } from "../state/loading.ts";

const WORKER = "./service-worker.js";

/** The service worker fetches the whole site, which must not compete with the first screen. */
const SETTLE_MS = 1000;

/** Whether a reload would bring another release. */
export const hasUpdate = signal(false);

/** Whatever has taken the site's address, a browser would go on showing the copy instead. */
async function leaveIfReplaced(registration: ServiceWorkerRegistration, cachePrefix: string) {
  const { ok, status, headers } = await fetch(WORKER, { cache: "no-store", redirect: "error" });
  if (status !== 404 && !(ok && headers.get("Content-Type")?.includes("html"))) return;
  if (!(await fetch("./", { method: "HEAD", cache: "no-store" })).ok) return;
  await registration.unregister();
  for (const name of await caches.keys())
    if (name.startsWith(cachePrefix)) await caches.delete(name);
  hasUpdate.value = true;
}

async function register(cachePrefix: string): Promise<void> {
  const { serviceWorker } = navigator;
  const registration = await serviceWorker.register(WORKER, { updateViaCache: "none" });
  if (!serviceWorker.controller) return;
  await registration.update().catch(() => leaveIfReplaced(registration, cachePrefix));
}

export function keepForOfflineUse(): void {
  const version = pageMark("offline");
  if (!version || pageMark("launcher") !== undefined || !navigator.serviceWorker) return;
  const cachePrefix = `tensorloupe ${new URL("./", location.href)} `;
  const whileOpen = () => new Promise(() => {});
  navigator.locks.request(cachePrefix + version, { mode: "shared" }, whileOpen).catch(() => {});
  navigator.serviceWorker.addEventListener("controllerchange", async () => {
    const newest = (await caches.keys()).findLast((name) => name.startsWith(cachePrefix));
    hasUpdate.value = newest !== cachePrefix + version;
  });
  const whenIdle = () => {
    if (pageState.peek() === "loading") setTimeout(whenIdle, SETTLE_MS);
    // With no network, or no storage, the page works as it is.
    else register(cachePrefix).catch(() => {});
  };
  addEventListener("load", () => setTimeout(whenIdle, SETTLE_MS));
}
