import { useMemo } from "preact/hooks";

/** Control and format characters but for tab and line feed, and every space but the plain one. */
const UNSEEN = /((?:(?![\t\n ])[\p{Cc}\p{Cf}\p{Z}])+)/u;

function spell(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const digits = code.toString(16).toUpperCase();
  if (character === "\r") return "\\r";
  return code < 0x80 ? `\\x${digits.padStart(2, "0")}` : `U+${digits.padStart(4, "0")}`;
}

/** Every character of the text, with those that have no look of their own spelled out. */
export function RawText({ text }: { text: string }) {
  const parts = useMemo(
    () =>
      text
        .split(UNSEEN)
        .map((part, i) => (i % 2 ? <mark key={i}>{[...part].map(spell).join(" ")}</mark> : part)),
    [text],
  );
  return <pre class="raw-text">{parts}</pre>;
}
