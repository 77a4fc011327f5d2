// Data that the page opens without a drop: its own, and what an address names.

import { signal } from "@preact/signals";
import { makeProblem, ProblemError } from "../engine/problem.ts";
import { loadPart } from "../sources/app-parts.ts";
import { IS_SINGLE_FILE, pageMark, savedListText } from "../sources/page-marks.ts";
import { addAddress, addFolder, forgetFailures } from "../state/loading.ts";
import { pool } from "../state/pool.ts";
import { askConsent } from "./consent.tsx";

/** Of the files that a host sends whole, and that cannot be read until they are here. */
export const downloadedBytes = signal(0);

/** The address that was asked for last. */
export const latestAddress = signal("");

const isOwn = (url: URL) => url.origin === location.origin;

function parseAddress(text: string): URL {
  const refuse = (why: string) => new ProblemError(makeProblem("failed", text, why));
  const url = URL.canParse(text, location.href) ? new URL(text, location.href) : null;
  if (!url || !/^https?:$/.test(url.protocol)) throw refuse("is not an http or https address.");
  if (url.username || url.password) throw refuse("holds a user name, which browsers do not send.");
  url.hash = "";
  return url;
}

function fetchAddress(text: string): Promise<void> {
  return addAddress(async (signal) => {
    const url = parseAddress(text);
    const { folderAt } = await loadPart(() => import("../sources/http/address.ts"));
    const hooks = {
      allowsRedirects: () => askConsent(url, "redirect"),
      discoverByName: (name: string) => pool.discoverByName([name]),
      onDownload(bytes: number) {
        downloadedBytes.value = bytes;
      },
    };
    return folderAt(url, hooks, signal);
  });
}

/** Anyone can write a link, so one that names another origin waits for the user. */
async function openLinkedAddress(text: string): Promise<void> {
  latestAddress.value = text;
  let url: URL | undefined;
  try {
    url = parseAddress(text);
  } catch {
    // Fetching it says why not.
  }
  if (url && !isOwn(url) && !IS_SINGLE_FILE && !(await askConsent(url, "address"))) return;
  await fetchAddress(text);
}

/** An address that the user typed needs no consent. The page's own address becomes a link to it. */
export function openTypedAddress(text: string): Promise<void> {
  latestAddress.value = text;
  forgetFailures(true);
  history.replaceState(history.state, "", `?${new URLSearchParams({ url: text })}${location.hash}`);
  return fetchAddress(text);
}

const published = pageMark("published");
const savedList = savedListText();

/** Whether the page opens on data of its own, whatever its address says. */
export const HAS_OWN_DATA = [published, savedList, pageMark("launcher")].some(
  (mark) => mark !== undefined,
);

/** Called once, at start. */
export function openNamedData(): void {
  if (published !== undefined) void fetchAddress(published);
  if (savedList !== undefined)
    void addFolder(async () => (await import("../sources/saved-page.ts")).savedFolder(savedList));
  for (const text of new URLSearchParams(location.search).getAll("url"))
    if (text) void openLinkedAddress(text);
}
