import { type BrowserFolder, FolderListing } from "./folder.ts";

async function fetchExample(path: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(`./example/${path}`, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status} for example/${path}`);
  return response;
}

/** The runs and the dump that are published with the page. */
export async function exampleFolder(signal: AbortSignal): Promise<BrowserFolder> {
  const files: { path: string }[] = await (await fetchExample("files.json", signal)).json();
  const listing = new FolderListing("Example");
  for (const { path } of files) {
    const download = async () =>
      new File([await (await fetchExample(path, signal)).blob()], path, { lastModified: 0 });
    listing.add(path, download);
  }
  return listing;
}
