// The files of a published site that do not depend on its data.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { SITE } from "../core.ts";
import { DATA_FOLDER } from "./site-folder.ts";

export const GIT_ATTRIBUTES = `${DATA_FOLDER}/.gitattributes`;

/** Its data is not kept for offline use, so it has no service worker and cannot be installed. */
function publishedPage(page: string): string {
  return page
    .replace(/ *<link rel="manifest"[^>]*>\n?/, "")
    .replace(
      /<meta name="tensorloupe-offline"[^>]*>/,
      '<meta name="tensorloupe-published" content="./">',
    );
}

/** In the order in which to write them: the page comes after all that it needs. */
export async function appFiles(): Promise<Map<string, string | Uint8Array>> {
  const files = new Map<string, string | Uint8Array>([
    [GIT_ATTRIBUTES, "* -text\n"], // Git must not convert line endings in the data.
    [".nojekyll", ""], // Or GitHub Pages would leave out the names that begin with "_".
  ]);
  try {
    const assets = (await readdir(join(SITE, "assets"))).map((name) => `assets/${name}`);
    for (const path of [...assets, "icon.svg"]) files.set(path, await readFile(join(SITE, path)));
    files.set("index.html", publishedPage(await readFile(join(SITE, "index.html"), "utf8")));
  } catch {
    const why = "the page's files are missing. Build or install Tensorloupe again.";
    throw new ProblemError(makeProblem("unreadable", SITE, why));
  }
  return files;
}
