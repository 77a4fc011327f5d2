// What the app brings with it, as files of its site. The single file has carried-inline.ts instead.
import engineAddress from "#core.wasm?url";
import { missingPart } from "./app-parts.ts";
import { type BrowserFolder, FolderListing } from "./folder.ts";
import { pageMark } from "./page-marks.ts";
import { fromOwnHost } from "./waits.ts";

async function download(path: string, signal: AbortSignal | null): Promise<Blob | null> {
  const response = await fetch(path, { signal });
  if (!response.ok) return null;
  const content = await response.blob();
  // A sign-in page, or the front page that some hosts send for any path that they lack.
  const mayBePage = content.type.startsWith("text/html") && !path.endsWith(".html");
  return mayBePage && /^\s*</.test(await content.slice(0, 256).text()) ? null : content;
}

async function fetchOwn(path: string, signal: AbortSignal | null = null): Promise<Blob> {
  const content = await fromOwnHost(download(path, signal)).catch(() => null);
  if (!content) throw missingPart();
  return content;
}

export async function engineBytes(): Promise<ArrayBuffer> {
  return (await fetchOwn(engineAddress)).arrayBuffer();
}

/** `folder` is the name of one in public/. */
export async function exampleFolder(folder: string, signal: AbortSignal): Promise<BrowserFolder> {
  const list = await fetchOwn(`./${folder}/files.json`, signal);
  const files: { path: string }[] = JSON.parse(await list.text());
  const listing = new FolderListing("Example");
  for (const { path } of files) {
    const download = async () =>
      new File([await fetchOwn(`./${folder}/${path}`)], path, { lastModified: 0 });
    listing.add(path, download);
  }
  return Object.assign(listing, { noRefresh: "is part of this page." });
}

/** The text of the single file, with no data in it. */
export async function singleFileText(): Promise<string> {
  const address = pageMark("single-file");
  if (!address) throw new Error("this site was built without the single file");
  const text = await (await fetchOwn(address)).text();
  if (!text.includes('id="tensorloupe-engine"')) throw missingPart(); // Some other page.
  return text;
}
