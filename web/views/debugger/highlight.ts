import Prism from "prismjs/components/prism-core.js";
import "prismjs/components/prism-python.js";

/** Prism would otherwise search the page for code to colour. */
Prism.manual = true;

/** Past this, colour is not worth the wait, and a pattern might take very long. */
const MOST_CHARACTERS = 600_000;
const LONGEST_LINE = 2000;

export type Piece = { text: string; kind: string };

/** Colours a Python file as a whole, so that strings of several lines come out right. */
export function highlight(lines: string[]): Piece[][] {
  const flat = lines.map((line) => line.replace(/[\r\n]/g, " "));
  const source = flat.join("\n");
  const python = Prism.languages.python;
  if (
    !python ||
    source.length > MOST_CHARACTERS ||
    flat.some((line) => line.length > LONGEST_LINE)
  ) {
    return flat.map((text) => [{ text, kind: "" }]);
  }
  const result: Piece[][] = [[]];
  const add = (token: Prism.TokenStream, kind: string): void => {
    if (Array.isArray(token)) {
      for (const part of token) add(part, kind);
    } else if (typeof token !== "string") {
      add(token.content, kind || token.type);
    } else {
      for (const [i, text] of token.split("\n").entries()) {
        if (i > 0) result.push([]);
        if (text) result.at(-1)?.push({ text, kind });
      }
    }
  };
  add(Prism.tokenize(source, python), "");
  return result.slice(0, lines.length);
}
