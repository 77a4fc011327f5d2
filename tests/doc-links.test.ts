import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pagesIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

const proseOf = (page: string) => readFileSync(page, "utf8").replace(/```.*?```/gs, "");

/** The anchors of a page's headings, as GitHub spells them. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** The links of a page into the repository, each with its path from the root. */
const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(
    ([, path, anchor]) => ({
      page,
      path: path ? join(dirname(page), path) : page,
      anchor,
    }),
  );

test("every link in the docs leads to a file, and to a heading if it names one", () => {
  const links = [".", "docs"].flatMap(pagesIn).flatMap(linksOf);
  const broken = links.filter(
    ({ path, anchor }) => !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor)),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md").map(({ path }) => path);
  expect(pagesIn("docs").filter((page) => !linked.includes(page))).toEqual([]);
});
