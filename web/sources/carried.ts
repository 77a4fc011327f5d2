// What the app brings with it, as files of its site. The single file has carried-inline.ts instead.
import engineAddress from "#core.wasm?url";
import { type BrowserFolder, FolderListing } from "./folder.ts";
import { pageMark } from "./page-marks.ts";

async function fetchOwn(path: string, signal: AbortSignal | null = null): Promise<Response> {
  const response = await fetch(path, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  return response;
}

export async function engineBytes(): Promise<ArrayBuffer> {
  return (await fetchOwn(engineAddress)).arrayBuffer();
}

/** The runs and the dump that are published with the page. */
export async function exampleFolder(signal: AbortSignal): Promise<BrowserFolder> {
  const files: { path: string }[] = await (await fetchOwn("./example/files.json", signal)).json();
  const listing = new FolderListing("Example");
  for (const { path } of files) {
    const download = async () =>
      new File([await (await fetchOwn(`./example/${path}`)).blob()], path, { lastModified: 0 });
    listing.add(path, download);
  }
  return Object.assign(listing, { noRefresh: "is part of this page." });
}

/** The text of the single file, with no data in it. */
export async function singleFileText(): Promise<string> {
  const address = pageMark("single-file");
  if (!address) throw new Error("this site was built without the single file");
  return (await fetchOwn(address)).text();
}
