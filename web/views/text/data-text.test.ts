import { expect, test } from "vitest";
import { isData } from "./data-text.ts";

test.each([
  '{\n  "__target__": "*.jpg,*.png",\n  "best": NaN\n}\n',
  '\t[\n\t  {"a": 1}\n\t]',
  '["*a*", -Infinity]',
  "{'a_b_': None}",
  '{"a": 1}\n{"a": 2}',
])("%j is data", (text) => expect(isData(text)).toBe(true));

test.each(["[a](https://example.com)", "[1] says *so* [2]", '**args**: {"a": 1}', "{x}", "12", ""])(
  "%j is Markdown",
  (text) => expect(isData(text)).toBe(false),
);
