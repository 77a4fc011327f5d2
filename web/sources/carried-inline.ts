// carried.ts for the single file, which holds everything in elements of its own.
import { type BrowserFolder, FolderListing } from "./folder.ts";
import { unpack } from "./packing.ts";

const carried = (name: string) =>
  unpack(document.getElementById(`tensorloupe-${name}`)?.textContent ?? "");

export async function engineBytes(): Promise<ArrayBuffer> {
  return (await carried("engine")).arrayBuffer();
}

export async function exampleFolder(): Promise<BrowserFolder> {
  const files: { path: string; size: number }[] = JSON.parse(
    await (await carried("example-list")).text(),
  );
  const all = await carried("example");
  const listing = new FolderListing("Example");
  let offset = 0;
  for (const { path, size } of files) {
    const file = new File([all.slice(offset, offset + size)], path, { lastModified: 0 });
    listing.add(path, () => file);
    offset += size;
  }
  return Object.assign(listing, { noRefresh: "is part of this page." });
}

export async function singleFileText(): Promise<string> {
  const head = [...document.head.querySelectorAll("[data-app]")].map((own) => own.outerHTML);
  return [
    '<!doctype html>\n<html lang="en" data-state="empty">\n<head>',
    ...head,
    "</head>\n<body><noscript>Tensorloupe needs JavaScript.</noscript></body>\n</html>\n",
  ].join("\n");
}
