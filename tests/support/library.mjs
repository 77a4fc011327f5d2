import { readFileSync } from "node:fs";

/** The examples of docs/library.md, each with the lines that it must print. */
export const EXAMPLES = [
  ...readFileSync("docs/library.md", "utf8").matchAll(/```js\n(.*?)```/gs),
].map(([, code], i) => ({
  number: i + 1,
  code,
  printed: [...code.matchAll(/\/\/ → (.*)/g)].map(([, line]) => line),
  isForBrowsers: code.includes("tensorloupe/browser"),
}));
